"""X, in any container, as the matrix that the crate reads."""

import operator
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._cells import Cells, Floats, from_array

# Sparse input is made dense, at 8 bytes a cell.
MOST_SPARSE_CELLS = 250_000_000


def is_sparse(data: Any) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


def as_array(data: Any, what: str) -> NDArray[Any]:
    """An array in which numbers stay numbers beside text, and masked cells are missing."""
    if type(data) is np.ndarray:
        return data
    if is_sparse(data):
        if (cells := int(np.prod(data.shape, dtype=object))) > MOST_SPARSE_CELLS:
            raise ValueError(
                f"{what} is sparse with {cells:,} cells, and would need {cells >> 17:,} MB as a dense table; "
                f"the limit is {MOST_SPARSE_CELLS:,} cells, so drop rare columns or sample the rows"
            )
        return data.toarray()
    if hasattr(data, "filled") and isinstance(data, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(data.astype(float if data.dtype.kind in "fiu" else object), np.nan))
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError(f"the rows of {what} differ in length") from None
    return np.array(data, object) if array.dtype.kind in "US" and not isinstance(data, np.ndarray) else array


class Source:
    """X with its shape and names known, and its cells not yet read."""

    def __init__(self, X: Any) -> None:
        self.names = None if type(X) is np.ndarray else _frames.column_names(X)
        self.data = as_array(X, "X") if self.names is None else X
        shape = self.data.shape
        if len(shape) != 2 and shape[2:] != (2,):
            found = (
                "is empty"
                if shape[:1] == (0,)
                else f"has shape {shape}"
                if shape
                else f"is {type(X).__name__}"
            )
            raise ValueError(
                f"X must be a table of rows by columns, or (rows, columns, 2) for intervals, but it {found}"
            )
        self.n_rows, self.n_columns = shape[:2]

    def name(self, position: int) -> str:
        return f"x{position}" if self.names is None else self.names[position]

    def positions(self, columns: Any, option: str) -> list[int]:
        """The positions of one column or several, given by name, by position or as a mask."""
        several = isinstance(columns, Iterable) and not isinstance(columns, str)
        items = list(columns) if several and getattr(columns, "shape", None) != () else [columns]
        if len(items) == self.n_columns and all(isinstance(item, bool | np.bool_) for item in items):
            return [at for at, wanted in enumerate(items) if wanted]
        named = any(isinstance(item, str) for item in items)
        by_name = {self.name(at): at for at in range(self.n_columns if named else 0)}
        found = []
        for item in items:
            if isinstance(item, str):
                if item not in by_name:
                    raise ValueError(f"{option} names column '{item}', which X does not have")
                found.append(by_name[item])
            elif isinstance(item, bool) or not hasattr(item, "__index__"):
                raise TypeError(f"{option} takes column names or positions, not {item!r}")
            elif not -self.n_columns <= item < self.n_columns:
                raise ValueError(f"{option} names column {item}, but X has {self.n_columns} columns")
            else:
                found.append(operator.index(item) % self.n_columns)
        return found

    def take(self, positions: Sequence[int]) -> Any:
        return self.data[:, positions] if self.names is None else _frames.take(self.data, positions)


class Table:
    """Numbers, category codes and the ends of intervals. Float arrays are used where they lie."""

    def __init__(
        self, source: Source, categorical: Collection[int] = (), unread: Collection[int] = ()
    ) -> None:
        self.upper: Floats | None = None
        self.intervals: list[int] = []
        self.levels: dict[int, Sequence[Any]] = {}
        data, width = source.data, source.n_columns
        if source.names is not None:
            numeric, self.values, read = _frames.split(data, set(categorical))
        elif data.ndim == 3:
            if data.dtype.kind not in "fiuO":
                raise TypeError(f"the ends of intervals must be numbers, not {data.dtype}")
            self.values, self.upper = np.moveaxis(np.require(data, float, "A"), 2, 0)
            self.intervals = list(range(width))
            return
        elif data.dtype.kind in "fiu":
            self.values = np.require(data, np.float32 if data.dtype == np.float32 else float, "A")
            return
        else:
            numeric, self.values = [], np.empty((source.n_rows, 0))

            def read(at: int, name: str) -> Cells:
                return from_array(data[:, at], name, at in categorical)

        if len(numeric) < width:
            block, self.values = self.values, np.zeros((source.n_rows, width), order="F")
            self.values[:, numeric] = block
            for at in sorted(set(range(width)).difference(numeric, unread)):
                self._set(at, read(at, source.name(at)))

    def _set(self, at: int, cells: Cells) -> None:
        self.values[:, at] = cells.values
        if cells.levels is not None:
            self.levels[at] = cells.levels
        if cells.upper is not None:
            self.upper = np.zeros_like(self.values) if self.upper is None else self.upper
            self.upper[:, at] = cells.upper
            self.intervals.append(at)
