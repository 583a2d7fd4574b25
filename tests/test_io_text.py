"""Text as people save and type it gives the clean table, or an error that says where."""

import numpy as np
import pandas as pd
import pytest
from reducts.io import read_table

HEADER = "size,colour,kind\n"
BODY = "1.5,café,yes\n-2.25,dark blue,no\n3,café,yes\n4.5,dark blue,no\n"
CLEAN = HEADER + BODY


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        X, y = read_table(tmp_path / "t.csv", **options)
        return X.join(y)

    return load


def column(cells, delimiter=";"):
    return f"a{delimiter}y\n" + "".join(f"{cell}{delimiter}{'uv'[i % 2]}\n" for i, cell in enumerate(cells))


SAME = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "decomposed": CLEAN.replace("é", "e\u0301", 1),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "aligned": CLEAN.replace(",", "   ").replace("dark blue", '"dark blue"'),
    "padded": CLEAN.replace(",", ", ").replace("dark blue", '"dark blue"'),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Report,,\n,,\n" + CLEAN,
    "notes": "Exported,2021\nBy,me\n\n" + CLEAN,
    "comments": "# Source: a, b, c\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "group names": "Measured,,Label\n" + CLEAN,
    "fence": f"```csv\n{CLEAN}```\n",
    "blank rows": CLEAN.replace("no\n", "no\n,,\n  \n\n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters in rows": HEADER + BODY.replace("\n", ",\n"),
    "minus sign": CLEAN.replace("-", "\u2212"),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "trailing minus": CLEAN.replace("-2.25", "2.25-"),
    "wide digit": CLEAN.replace("3", "\uff13"),
}


@pytest.mark.parametrize("name", SAME)
def test_same_as_clean(load, name):
    assert load(SAME[name]).to_dict("list") == {
        "size": [1.5, -2.25, 3, 4.5],
        "colour": ["café", "dark blue"] * 2,
        "kind": ["yes", "no"] * 2,
    }


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, "x0 x1 x2", 4),
        ("?,,no\n" + BODY, "x0 x1 x2", 5),
        ("9,red,maybe\n" + BODY, "x0 x1 x2", 5),
        ("sunny,no,no\nrain,yes,yes\nsunny,yes,no\n", "x0 x1 x2", 3),
        ("sky,wind,play\nrain,yes,yes\nsunny,yes,no\n", "sky wind play", 2),
        ("0,1,2\n1.5,2,1\n2.5,3,0\n", "0 1 2", 2),
        ("400,402,kind\n.1,.2,a\n.2,.3,b\n.1,.2,a\n", "400 402 kind", 3),
        (",a,y\n0,1.5,u\n1,2.5,v\n", "x0 a y", 2),
        ('"a" "y"\n"1" 1.5 "u"\n"2" 2.5 "v"\n', "x0 a y", 2),
        ("1\t2\t\t1\n2\t3\t0\n3\t4\t0\n", "x0 x1 x2", 3),
        ("1,5;2,5;1\n2,5;3,5;0\n1,25;3,5;1\n", "x0 x1 x2", 3),
        ("a,tags,y\n1,x;y;z,0\n2,u;v;w,1\n3,k;l;m,1\n", "a tags y", 3),
    ],
)
def test_header_and_delimiter(load, text, names, rows):
    table = load(text)
    assert (list(table), len(table)) == (names.split(), rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,442", "692"], [1234.5, 1442, 692]),
        (["1.234,5", "1.442", "692"], [1234.5, 1442, 692]),
        (["1\xa0234,5", "1,442"], [1234.5, 1.442]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["$5", "-$7.50"], [5, -7.5]),
        (["5%", "7.5%"], [5, 7.5]),
        ([f"{n} kg" for n in range(12)], list(range(12))),
        (["1", "?", "NA", "", "#DIV/0!"], [1, *[np.nan] * 4]),
        (["9007199254740993", "9007199254740992"], [9007199254740993, 9007199254740992]),
        (["TRUE", "false"], [True, False]),
        (["2", "3", "5more"] * 3, ["2", "3", "5more"] * 3),
        (["2a", "3a"], ["2a", "3a"]),
        (["None", "Some"], ["None", "Some"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
    ],
)
def test_cells(load, cells, values):
    np.testing.assert_equal(load(column(cells)).a.tolist(), values)


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%m/%d/%Y %H:%M"]
)
def test_dates(load, form):
    days = pd.to_datetime(["2024-02-01", "2024-05-31"])
    assert load(column(days.strftime(form))).a.tolist() == days.tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (column([1, 2, "oops", 4]), "'a', line 4: 'oops' is not a number.*--categorical"),
        (column([*range(30), *["unknown"] * 20]), "line 32: 'unknown'"),
        (column([1.5, 2.5, "none", "none"]), "line 4: 'none'"),
        (column([*range(3000), "oops"]), "line 3002: 'oops'"),
        ('a,y\n1,"two\nlines"\n\n,\n2,u\n3,u\nx,v\n5,v\n6,v\n', "line 8: 'x'"),
        (column(["2024-01-01", "soon", "2024-01-03"]), "'soon' is not a date"),
        (column(["1,234", "2,345"]), "line 2: '1,234'.*--decimal"),
        (column(["01/02/2024", "03/04/2024"]), "line 2: '01/02/2024'.*YYYY-MM-DD"),
        (column(["male", "male", "Male"]), "line 4: 'Male' looks like 'male'"),
        (HEADER + "cm,,\n" + BODY, "line 2: 'cm'"),
        (CLEAN + "1,2\n" + BODY, "line 6 has 2 cells"),
        (CLEAN + "1,2,3,4\n", "line 6 has 4 cells"),
        ("size,kind\n" + BODY * 2, "line 2 has 3 cells"),
        (CLEAN + '1,red,"yes\n' + BODY, "line 6 has a quote"),
        ("a,a,y\n" + BODY, "duplicate column name 'a'"),
        ("a\n1\n2\n", "one column"),
        (HEADER, "no rows"),
        ("", "empty"),
    ],
)
def test_refused(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_each_remedy_works(load):
    assert load(column(["007", 7, "oops"]), categorical="a").a.tolist() == ["007", "7", "oops"]
    assert load(column([1, "-", -9]), missing=["-", "-9"]).a.isna().tolist() == [False, True, True]
    assert load(column([1, -9]), missing="-9").a.isna().tolist() == [False, True]
    assert load(column(["EU", "NA", "EU"]), missing=[], header=True).a.tolist() == ["EU", "NA", "EU"]
    assert load(column(["1,234"]), decimal=",").a.tolist() == [1.234]
    assert load(column(["1,234"]), decimal=".").a.tolist() == [1234]
    assert load(column([1, 2], ":"), delimiter=":").a.tolist() == [1, 2]
    assert list(load("цвет,y\n1,2\n".encode("cp1251"), encoding="cp1251")) == ["цвет", "y"]
    assert list(load("5,7\n1,2\n", header=True)) == ["5", "7"]
    assert len(load("a,b\nc,d\n", header=False)) == 2
