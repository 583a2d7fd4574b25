"""Whatever is in a file, reading it gives a table or a ValueError."""

import csv
import io
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reducts.io import read_table

fuzz = settings(
    max_examples=int(os.environ.get("REDUCTS_FUZZ", 150)), deadline=None, derandomize=True, database=None
)

PIECES = [
    *",;|\t\n\r \"'#%?{}()[]:.-+$\\\0é\ufeff\u2212\u2028",
    *("1", "0", "007", "1.5", "1,234", "1e999", "inf", "nan", "9" * 20, "a", "A", "kg", "true", "NA", "_lo"),
    *("2024-01-31", "0000-01-01", "9999-12-31", "1/2/2024", "31 Jan 2024", "T10:00+01:00", "sep=", "```"),
    *("@data", "@attribute", "@outputs", " -C 2", "real", "date", "1:2", "qid:"),
]
scraps = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)

SAMPLES = {
    "csv": 'a_lo,a_hi,b,y\n1,2,"x, z",u\n2.5,3,w,v\n?,?,w,u\n',
    "spaces": "1  2.5 u\n2  3.5 v\n3  1.5 u\n",
    "dates": "a;b;y\n2024-01-31;31/01/2024;1,5\n2024-02-01;01/02/2024;2,5\n",
    "arff": "@relation 'r: -C 1'\n@attribute a real\n@attribute 'b c' {u,v}\n@data\n1,u\n2,'v'\n",
    "sparse": "@relation r\n@attribute a real\n@attribute y {u,v}\n@data\n{0 1}\n{1 v}\n",
    "keel": "@relation r\n@attribute a real [0, 1]\n@attribute y {u}\n@outputs y\n@data\n1, u\n",
    "svmlight": "1 1:0.5 3:2\n0,1 2:1\n",
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "table"


def check(path, content, **options):
    path.write_bytes(content)
    try:
        X, y = read_table(path, **options)
    except ValueError as error:
        assert type(error) is ValueError  # ours, not one that slipped out of a library
    else:
        assert len(X) == len(y) > 0
        assert X.columns.is_unique


@pytest.mark.parametrize("name", SAMPLES)
@fuzz
@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 5), scraps), max_size=4), st.booleans())
def test_damaged_text(path, name, edits, intervals):
    text = SAMPLES[name]
    for at, cut, scrap in edits:
        at %= len(text) + 1
        text = text[:at] + scrap + text[at + cut :]
    check(path, text.encode(), intervals=intervals and name == "csv")


@fuzz
@given(st.binary(max_size=100) | st.lists(scraps, max_size=20).map(lambda parts: "".join(parts).encode()))
def test_noise(path, content):
    check(path, content)


@fuzz
@given(st.lists(st.tuples(scraps, scraps, scraps), max_size=6), st.sampled_from([None, True, False]))
def test_odd_cells(path, rows, header):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    check(path, text.getvalue().encode(), header=header)


@pytest.mark.parametrize("writer", ["to_excel", "to_parquet"])
def test_truncated_binary(path, writer):
    content = io.BytesIO()
    getattr(pd.DataFrame({"a": [1.5, 2], "y": ["u", "v"]}), writer)(content)
    for length in range(4, content.tell(), 97):
        path.with_suffix(".parquet").write_bytes(content.getvalue()[:length])
        with pytest.raises(ValueError, match="cannot be read as"):
            read_table(path.with_suffix(".parquet"))


@fuzz
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20), st.sampled_from([",.", ";,", "\t."]))
def test_any_float_round_trips(path, values, marks):
    delimiter, decimal = marks
    rows = "".join(f"{value!r}{delimiter}0.5\n" for value in values).replace(".", decimal)
    path.write_text(f"a{delimiter}y\n{rows}")
    np.testing.assert_array_equal(read_table(path)[0].a, values)
