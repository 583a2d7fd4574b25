"""Each format gives the table that was saved in it."""

import csv
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from reducts.io import read_table
from scipy import sparse
from scipy.io import savemat


@pytest.fixture
def read(tmp_path):
    def read(text, *args, **options):
        (tmp_path / "table").write_text(text, encoding="utf-8")
        return read_table(tmp_path / "table", *args, **options)

    return read


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("rows", [300, 100_000])
def test_floats_come_back_bit_for_bit(tmp_path, rows):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 3)) * 10.0 ** rng.integers(-300, 300, (rows, 3))
    values[rows - 5, 1] = np.nan
    pd.DataFrame(values, columns=["a", "b", "y"]).to_csv(tmp_path / "t.csv", index=False)
    X, y = read_table(tmp_path / "t.csv")
    np.testing.assert_array_equal(np.column_stack([X, y]), values)
    X.iloc[0, 0] = 1.0
    assert X.a[0] == 1.0


def test_gzip_is_known_by_content(tmp_path):
    (tmp_path / "t").write_bytes(gzip.compress(b"a,y\n1,x\n2,z\n"))
    assert read_table(tmp_path / "t")[1].tolist() == ["x", "z"]
    (tmp_path / "t").write_bytes(gzip.compress(b"a,y\n1,x\n2,z\n")[:-9])
    with pytest.raises(ValueError, match="gzip"):
        read_table(tmp_path / "t")


@pytest.mark.parametrize(
    ("target", "features", "labels"),
    [
        (None, ["a", "0", "l_1"], ["l_2"]),
        ("A", ["0", "l_1", "l_2"], ["a"]),
        (0, ["0", "l_1", "l_2"], ["a"]),
        ("0", ["a", "l_1", "l_2"], ["0"]),
        (np.int64(-2), ["a", "0", "l_2"], ["l_1"]),
        (["l_2", 2], ["a", "0"], ["l_2", "l_1"]),
        ("l_*", ["a", "0"], ["l_1", "l_2"]),
    ],
)
def test_target(read, target, features, labels):
    X, y = read("a,0,l_1,l_2\n1,2,0,1\n3,4,1,0\n", target)
    assert (list(X), list(pd.DataFrame(y))) == (features, labels)


@pytest.mark.parametrize(
    ("target", "message"),
    [("lable", "did you mean 'label'"), (2, "0 to 1"), ([], "0 of"), ([0, 1], "2 of"), (True, "name or")],
)
def test_bad_target(read, target, message):
    with pytest.raises((ValueError, TypeError), match=message):
        read("a,label\n1,2\n3,4\n", target)


def test_an_interval_is_one_column(read):
    X, y = read("a_lo,y,a_hi,b\n1,u,2.5,7\n,v,,8\n", target=1, intervals=True)
    assert (list(X), y.name) == (["a", "b"], "y")
    assert X.a[0] == pd.Interval(1, 2.5, closed="both")
    assert pd.isna(X.a[1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a_lo,a_hi,y\n1,2,u\n\n3,2,v\n", "'a', line 4: the lower end 3.0 is above"),
        ("a_lo,a_hi,y\n1,2,u\n3,,v\n", "'a', line 3: one end is missing"),
        ("a_lo,a_hi,y\n1,2,u\n3,big,v\n", "'a_hi', line 3: 'big'"),
        ("a_lo,b,y\n1,2,u\n", "no 'a_hi'"),
        ("a_lo,a_hi,a,y\n1,2,3,u\n", "duplicate column name 'a'"),
        ("a,y\n1,u\n", "no two columns"),
    ],
)
def test_bad_intervals(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, intervals=True)


ARFF = """% a comment
@RELATION r
@attribute 'my size' integer
@attribute\tcode {1, 2}
@attribute seen date "yyyy-MM-dd"
@attribute kind {'a, b', c}
@data
1.5, 2, 2024-01-31, 'a, b'
% another
?, 1, ?, c
"""


def test_arff(read):
    X, y = read(ARFF)
    np.testing.assert_array_equal(X["my size"], [1.5, np.nan])
    assert (X.code.dtype, X.code.tolist()) == ("category", [2, 1])
    assert X.seen[0] == pd.Timestamp("2024-01-31")
    assert y.tolist() == ["a, b", "c"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?, 1, ?, c", "?, 1", "line 10 is not a row of 4"),
        ("1.5", "big", "'my size', line 8: 'big'"),
        ("integer", "relational", "line 3"),
        ("seen", "code", "duplicate column name 'code'"),
    ],
)
def test_bad_arff(read, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(ARFF.replace(old, new))


def test_sparse_arff_leaves_out_zero_and_the_first_level(read):
    X, y = read("@relation r\n@attribute a real\n@attribute y {no,yes}\n@data\n{0 2.5}\n{1 yes}\n{}\n{0 ?}\n")
    np.testing.assert_array_equal(X.a, [2.5, 0, 0, np.nan])
    assert y.tolist() == ["no", "yes", "no", "no"]


@pytest.mark.parametrize(
    ("count", "names", "labels"),
    [
        (2, "sad happy att1 att2 att3", ["sad", "happy"]),
        (-2, "a b c sad happy", ["sad", "happy"]),
        (2, "a b c tag1 tag2", ["tag1", "tag2"]),
    ],
)
def test_meka_labels(read, count, names, labels):
    attributes = "".join(f"@attribute {name} {{0,1}}\n" for name in names.split())
    _, y = read(f"@relation 'r: -C {count}'\n{attributes}@data\n0,1,0,1,0\n1,1,0,0,1\n")
    assert list(y) == labels
    assert (y.dtypes == "int64").all()


def test_keel(read):
    X, y = read(
        "@relation r\n@attribute Class{p,n}\n@attribute a real[0.0, 2.0]\n@inputs a\n@outputs Class\n"
        "@data\np, 0.5\nn, <null>\n"
    )
    np.testing.assert_array_equal(X.a, [0.5, np.nan])
    assert (y.name, y.tolist()) == ("Class", ["p", "n"])


def test_svmlight(read):
    X, y = read("# made by hand\n+1 1:0.5 3:2\n-1 2:1e-3 # note\n")
    assert (X.to_numpy().tolist(), y.tolist()) == ([[0.5, 0, 2], [0, 0.001, 0]], [1, -1])
    assert read("0,2 1:1\n2 2:1\n")[1].to_dict("list") == {"label_0": [1, 0], "label_2": [1, 1]}
    assert read("1 10:30 0\n2 11:30 1\n3 11:30 1\n")[0].x1.tolist() == ["10:30", "11:30", "11:30"]
    with pytest.raises(ValueError, match="over the limit"):
        read("1 2000000000:1\n0 1:1\n")
    with pytest.raises(ValueError, match="over the limit"):
        read("1 20000000:1\n0 1:1\n")


MATRIX = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    ("variables", "labels"),
    [
        ({"X": MATRIX, "Y": [[1], [2], [1]]}, [1, 2, 1]),
        ({"fea": sparse.csc_matrix(MATRIX), "gnd": [1, 2, 1], "fold": [1, 2, 3]}, [1, 2, 1]),
        ({"meas": MATRIX, "species": np.array(["a", "bb", "a"], dtype=object)}, ["a", "bb", "a"]),
        ({"data": np.column_stack([MATRIX, [1, 2, 1]])}, [1, 2, 1]),
    ],
)
def test_matlab(tmp_path, variables, labels):
    savemat(tmp_path / "t.mat", variables)
    X, y = read_table(tmp_path / "t.mat")
    assert (X.to_numpy().tolist(), y.tolist()) == (MATRIX.tolist(), labels)


def test_parquet_keeps_its_types(tmp_path):
    frame = pd.DataFrame(
        {
            "code": ["007", "7"],
            "count": pd.array([1, None], dtype="Int64"),
            "span": pd.arrays.IntervalArray.from_breaks([0.0, 1.0, 2.0]),
            "y": pd.Categorical(["u", "v"]),
        }
    )
    frame.set_axis([5, 3]).to_parquet(tmp_path / "t.parquet")
    X, y = read_table(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(X.join(y), frame)


def test_workbook(tmp_path):
    rows = [[None, 1.234, "5,5", "u"], [None, "2,5", 0.1, "v"], [], *[[None, 3, 4, "u"]] * 4]
    path = save_workbook(
        tmp_path / "t.xlsx", notes=[["About"], ["this"]], data=[[], ["Title"], [None, "a", "b", "y"], *rows]
    )
    X, _ = read_table(path)
    assert X.head(3).to_dict("list") == {"a": [1.234, 2.5, 3], "b": [5.5, 0.1, 4]}
    with pytest.raises(ValueError, match="the sheets are"):
        read_table(path, sheet="Data")


def test_a_choice_between_sheets_is_said(tmp_path):
    rows = [["a", "y"], [1, 0], [2, 1]]
    path = save_workbook(tmp_path / "t.xlsx", test=rows, train=[*rows, [], ["oops", 1], [4, 1], [5, 0]])
    with pytest.warns(UserWarning, match="sheet 'train'"), pytest.raises(ValueError, match="row 5: 'oops'"):
        read_table(path)
    assert len(read_table(path, sheet=0)[0]) == len(read_table(path, sheet="test")[0]) == 2


def index_of(folder):
    with (folder / "INDEX.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_public_files(shared):
    targets = {"wine.data": 0, "horse-colic.data": 23, "BreastTissue.xls": "Class"}
    for entry in index_of(shared / "files"):
        X, y = read_table(shared / "files" / entry["file"], targets.get(entry["file"]))
        identifiers = "not counted" in entry["what is particular about it"]
        assert X.shape == (int(entry["rows"]), int(entry["features"]) + identifiers), entry["file"]
        assert np.max(y.nunique()) <= 8, entry["file"]


def test_public_tables(shared):
    for entry in index_of(shared / "data"):
        target = "label_*" if entry["kind"] == "multilabel" else None
        X, y = read_table(
            shared / f"data/{entry['name']}.csv.gz", target, intervals=entry["kind"] == "interval"
        )
        assert X.shape == (int(entry["rows"]), int(entry["features"])), entry["name"]
        if entry["classes"]:
            assert (y.shape[1] if target else y.nunique()) == int(entry["classes"]), entry["name"]
