"""Tables as users bring them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reducts
from reducts.io import read_table
from scipy import sparse


def chosen(X, y, method="fgs", **options):
    return reducts.reduce(X, y, method, **options).features.tolist()


@pytest.fixture
def mixed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": random.normal(size=200),
            "colour": random.choice(["red", "green", "blue", None], 200, p=[0.3, 0.3, 0.3, 0.1]),
            "flag": random.random(200) < 0.5,
            "count": pd.array(
                np.where(random.random(200) < 0.1, None, random.integers(9, size=200)), "Int64"
            ),
            "grade": pd.Categorical(random.choice(list("abcd"), 200)),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(50, size=200), "D"),
        }
    )
    frame["label"] = np.where((frame["size"] > 0) ^ (frame["colour"] == "red"), "yes", "no")
    return frame


def test_any_dtype_order_or_stride(wine):
    X, y = wine[0].argsort(axis=0).argsort(axis=0) // 2, wine[1]
    expected = chosen(X.astype(float), y)
    unaligned = np.ndarray(X.shape, float, bytearray(X.size * 8 + 1), offset=1)
    unaligned[:] = X
    forms = [X.astype(dtype) for dtype in ("u1", "i2", "f2", "f4", ">f8", "g", object)]
    forms += [np.asfortranarray(X, float), np.repeat(X * 1.0, 2, axis=1)[:, ::2], unaligned, X.tolist()]
    for form in [*forms, sparse.csr_array(X), np.ma.masked_array(X)]:
        assert chosen(form, y) == expected
    assert chosen((X * 1.0)[::-1], y[::-1]) == expected


def test_labels_of_any_type(wine):
    X, y = wine
    words = np.array(["a", "b", "c"])[y]
    mixed = [[1, "b", 2.5][label] for label in y]
    for labels in (
        words,
        words.tolist(),
        y + 2**60,
        y[:, None],
        pd.Categorical(words),
        pl.Series(words),
        pa.array(words),
        mixed,
    ):
        assert chosen(X, labels) == chosen(X, y)
    assert chosen(X, words, for_class="b") == chosen(X, y, for_class=1)


@pytest.mark.parametrize("method", ["fgs", "knn", "irffr", "fric", "agar"])
def test_every_container_gives_the_same_reduct(mixed, method, tmp_path):
    expected = reducts.reduce(mixed, "label", method)
    mixed.to_parquet(tmp_path / "table.parquet")
    mixed.to_csv(tmp_path / "table.csv", index=False)
    tables = [
        (pl.from_pandas(mixed), "label"),
        (pa.Table.from_pandas(mixed), "label"),
        (mixed, mixed["label"]),
    ]
    tables += [(mixed.iloc[:, :-1].to_numpy(), mixed["label"]), *map(read_table, tmp_path.iterdir())]
    for X, y in tables:
        reduct = reducts.reduce(X, y, method)
        assert reduct.features.tolist() == expected.features.tolist()
        assert type(reduct.transform(X)) is type(X)
    assert "label" not in expected.names
    assert list(expected.transform(mixed.drop(columns="label"))) == [
        name for name in mixed if name in expected.names
    ]


def test_interval_columns(wine):
    ends = reducts.to_intervals(wine[0])
    np.testing.assert_allclose(ends[..., 1] - wine[0], np.tile(2 * wine[0].std(0, ddof=1), (178, 1)))
    np.testing.assert_allclose(reducts.to_intervals(wine[0][:5], reference=wine[0]), ends[:5])
    frame = pd.DataFrame({f"c{at}": pd.arrays.IntervalArray.from_arrays(*ends[:, at].T) for at in range(13)})
    assert chosen(frame, wine[1], "fric") == chosen(ends, wine[1], "fric") == chosen(*wine, "fric")


def test_what_is_set_aside(mixed):
    random = np.random.default_rng(1)
    mixed = mixed.assign(one=1, none=np.nan, row=range(200), key=[f"k{row}" for row in range(200)])
    with pytest.warns(reducts.ReductsWarning, match="'row', 'key'"):
        reduct = reducts.reduce(mixed, "label", "fgs")
    assert reduct.ignored == {"one": "constant", "none": "empty", "row": "identifier", "key": "identifier"}
    assert reducts.reduce(mixed, "label", "fgs", detect_identifiers=False).names == ["key"]

    X, y = random.random((50, 4)), np.arange(50) % 2
    X[:, 0], X[7, 1:] = random.permutation(100)[:50], np.nan
    with pytest.warns(reducts.ReductsWarning):
        reduct = reducts.reduce(X, y, "fgs")
    assert (reduct.ignored, reduct.dropped_rows.tolist()) == ({"x0": "identifier"}, [7])


def test_the_kind_of_target(wine):
    X, y = wine
    for target, task in [
        (y, "classification"),
        (X[:, 0], "regression"),
        (X[:, 12], "regression"),
        (np.c_[y == 0, y == 1], "multilabel"),
    ]:
        assert reducts.reduce(X, target).task == task
    assert reducts.reduce(X, y, task="regression").task == "regression"
    assert chosen(X, y + 0.5, task="classification") == chosen(X, y)


GOOD = pd.DataFrame({"a": [0.1, 0.2, 0.8, 0.9], "b": [1.0, 2.0, 1.0, 2.0]})


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.empty((0, 3)), [], "X is empty"),
        ([], [], "is empty"),
        ([1, 2, 3], [0, 1, 0], r"shape \(3,\)"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        (GOOD, [0, 1], "4 rows but y has 2"),
        (GOOD, [1, 1, 1, 1], "only one class"),
        (GOOD, None, "y is missing"),
        (GOOD, ["a", "b", None, "a"], "missing in row 2"),
        (GOOD, [0, 1, 0.5, 1], "real values.*row 2"),
        (GOOD, "c", "column 'c'"),
        (GOOD, pd.Series([0, 0, 1, 1], index=[0, 1, 3, 2]), "indexes of X and y disagree: row 2"),
        (GOOD * 0, [0, 0, 1, 1], "no usable feature: 2 constant"),
        (GOOD.assign(b=[1, 2, np.inf, 3]), [0, 0, 1, 1], "column 'b', row 2: an infinite"),
        (GOOD.assign(b=["1.5", "2", "oops", "3"]), [0, 0, 1, 1], "column 'b'.*row 2 has 'oops'"),
        (GOOD.assign(b=[1j, 2, 3, 4]), [0, 0, 1, 1], "column 'b' holds complex"),
        (GOOD.set_axis(["a", "a"], axis=1), [0, 0, 1, 1], "two columns are named 'a'"),
        (np.array([[[0, 1]], [[3, 2]]]), [0, 1], "column 'x0', row 1: the lower end 3"),
        (sparse.csr_array((10**5, 10**5)), [0, 1], "the limit is 250,000,000 cells"),
    ],
)
def test_bad_tables(X, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        reducts.reduce(X, y, "fgs")


def test_transform_refuses_other_columns():
    reduct = reducts.reduce(GOOD, [0, 0, 1, 1], "fgs")
    for X, message in [
        (GOOD.rename(columns={"b": "c"}), "missing: b; new: c"),
        (GOOD[["b", "a"]], "'b' stands where 'a'"),
        (np.ones((2, 3)), "3 columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            reduct.transform(X)
