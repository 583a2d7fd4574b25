"""y, in any container, as the matrix that the crate reads."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._cells import Floats, factorize, recode
from ._table import Source, as_array

# Larger whole numbers can merge as floats.
LARGEST_EXACT = 2**53


class Target:
    """Numbers as they are, and any other labels as their positions in sorted order."""

    def __init__(self, y: Any, source: Source) -> None:
        # The columns of X that hold the target, and so are no features.
        self.columns = _named_columns(y, source)
        if self.columns:
            y = source.take(self.columns)
        named = None if type(y) is np.ndarray else _frames.series_of(y)
        columns = _array_columns(y) if named is None else [values for _, values in named]
        if not columns:
            raise ValueError("y has no columns")
        if len(columns[0]) != source.n_rows:
            raise ValueError(f"X has {source.n_rows} rows but y has {len(columns[0])}")
        _check_indexes(source.data, y)
        encoded = [_encode(column) for column in columns]
        self.values = (
            encoded[0][0][:, None] if len(encoded) == 1 else np.stack([v for v, _ in encoded], axis=1)
        )
        self.levels = [levels for _, levels in encoded]
        self._dtype = columns[0].dtype
        if named and source.names and not self.columns:
            self.columns = _copied_columns([name for name, _ in named], self.values, source)

    def code_of(self, label: Any) -> float:
        levels = self.levels[0]
        if levels is None and isinstance(label, numbers.Real | np.bool_):
            return float(label)
        if levels is None or label not in levels:
            raise ValueError(f"for_class is {label!r}, which is not a label in y")
        return float(levels.index(label))

    def labels_of(self, codes: list[float]) -> NDArray[Any]:
        levels = self.levels[0]
        labels = codes if levels is None else [levels[int(code)] for code in codes]
        return np.fromiter(labels, object, len(labels)).astype(self._dtype)


def _named_columns(y: Any, source: Source) -> list[int]:
    is_list = isinstance(y, list | tuple) and 0 < len(y) != source.n_rows and source.names is not None
    names_columns = is_list and all(isinstance(item, str) and item in (source.names or ()) for item in y)
    return source.positions(y, "y") if names_columns or isinstance(y, str | int | np.integer) else []


def _copied_columns(names: list[str], values: Floats, source: Source) -> list[int]:
    """The columns of X that y was taken from, as in `reduce(frame, frame["label"])`."""
    copies = []
    for name, column in zip(names, values.T, strict=True):
        if name in (source.names or ()):
            positions = source.positions(name, "y")
            for _, own in _frames.series_of(source.take(positions)) or ():
                copies += positions if np.array_equal(_encode(own)[0], column) else []
    return copies


def _array_columns(y: Any) -> list[NDArray[Any]]:
    array = as_array(y, "y")
    if array.ndim not in (1, 2):
        found = f"shape {array.shape}" if array.ndim else type(y).__name__
        raise ValueError(f"y must hold a label for each row, or name a column of X; found {found}")
    return [array] if array.ndim == 1 else list(array.T)


def _check_indexes(X: Any, y: Any) -> None:
    indexed = _frames.is_pandas(X) and (_frames.is_pandas(y) or _frames.is_pandas(y, "Series"))
    if indexed and not X.index.equals(y.index):
        row, (ours, theirs) = next(
            (
                (row, pair)
                for row, pair in enumerate(zip(X.index, y.index, strict=True))
                if pair[0] != pair[1]
            ),
            (None, (None, None)),
        )
        if row is not None:
            raise ValueError(
                f"the indexes of X and y disagree: row {row} is {ours!r} in X and {theirs!r} in y; "
                "use y.loc[X.index] to match by index, or y.to_numpy() to match by position"
            )


def _encode(labels: NDArray[Any]) -> tuple[Floats, list[Any] | None]:
    kind = labels.dtype.kind
    if kind == "c":
        raise TypeError("y holds complex numbers")
    if kind in "fbiu":
        values = np.require(labels, float, "A")
        if kind in "fb" or not len(values) or abs(values).max() < LARGEST_EXACT:
            return values, None
    codes, levels = factorize(labels, "y")
    if all(isinstance(level, numbers.Number) and abs(level) < LARGEST_EXACT for level in levels):  # type: ignore[arg-type]
        return recode(codes, levels), None
    try:
        ordered = sorted(levels)
    except TypeError:
        ordered = sorted(levels, key=repr)
    rank = {level: float(at) for at, level in enumerate(ordered)}
    return recode(codes, map(rank.get, levels)), ordered
