"""Data frames: pandas directly, for its intervals and its speed when wide, and the rest through narwhals."""

import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._cells import Cells, Floats, from_array, from_levels


def is_pandas(data: Any, kind: str = "DataFrame") -> bool:
    return "pandas" in sys.modules and isinstance(data, getattr(sys.modules["pandas"], kind))


def _wrap(data: Any) -> Any:
    """A narwhals frame or series, or None if `data` is neither."""
    if isinstance(data, np.ndarray | list | tuple):
        return None
    import narwhals.stable.v2 as nw

    if type(data).__name__ == "RecordBatch":
        data = sys.modules["pyarrow"].table(data)
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise TypeError("a lazy frame holds no rows yet; collect it first")
    return wrapped if isinstance(wrapped, nw.DataFrame | nw.Series) else None


def column_names(data: Any) -> list[str] | None:
    """The names of a frame's columns, or None if `data` is no frame."""
    names: list[str] | None
    if is_pandas(data):
        names = list(map(str, data.columns.tolist()))
    else:
        names = getattr(data, "column_names", None) or getattr(_wrap(data), "columns", None)
    if names is not None and len(set(names)) < len(names):
        repeated = next(name for at, name in enumerate(names) if name in names[:at])
        raise ValueError(f"two columns are named '{repeated}'; give each column its own name")
    return names


def take(frame: Any, positions: Sequence[int]) -> Any:
    """Those columns, as the same kind of frame."""
    return frame.iloc[:, positions] if is_pandas(frame) else _wrap(frame)[:, list(positions)].to_native()


def series_of(data: Any) -> list[tuple[str, NDArray[Any]]] | None:
    """The name and values of a series, or of each column of a frame; None for anything else."""
    if is_pandas(data, "Series"):
        return [(str(data.name), _pandas_array(data))]
    if is_pandas(data):
        return [(str(name), _pandas_array(column)) for name, column in data.items()]
    wrapped = _wrap(data)
    if wrapped is None:
        return None
    columns = wrapped.iter_columns() if hasattr(wrapped, "columns") else [wrapped]
    return [(column.name, _narwhals_array(column)) for column in columns]


def _pandas_array(series: Any) -> NDArray[Any]:
    return np.asarray(series.array)


def _narwhals_array(series: Any) -> NDArray[Any]:
    if series.dtype.is_numeric() and not series.dtype.is_decimal():
        return series.to_numpy()
    return np.fromiter(series.to_list(), object, len(series))


def split(frame: Any, categorical: Collection[int]) -> tuple[list[int], Floats, Callable[[int, str], Cells]]:
    """The plainly numeric columns as one matrix, and a reader of any other column."""
    if is_pandas(frame):
        numeric = [
            at for at, dtype in enumerate(frame.dtypes) if dtype.kind in "fiu" and at not in categorical
        ]
        block = frame if len(numeric) == frame.shape[1] else frame.iloc[:, numeric]
        matrix = block.to_numpy(dtype=float, na_value=np.nan) if numeric else np.empty((len(frame), 0))
        return numeric, matrix, lambda at, name: _pandas_cells(frame.iloc[:, at], name, at in categorical)
    import narwhals.stable.v2 as nw

    wrapped = _wrap(frame)
    dtypes = wrapped.schema.dtypes()
    plain = (at for at, dtype in enumerate(dtypes) if dtype.is_integer() or dtype.is_float())
    numeric = [at for at in plain if at not in categorical]
    matrix = np.asarray(wrapped[:, numeric].to_numpy(), float) if numeric else np.empty((len(wrapped), 0))

    def read(at: int, name: str) -> Cells:
        declared = at in categorical or dtypes[at] in (nw.Categorical, nw.Enum)
        return from_array(_narwhals_array(wrapped.get_column(name)), name, declared)

    return numeric, matrix, read


def _pandas_cells(series: Any, name: str, categorical: bool) -> Cells:
    pandas = sys.modules["pandas"]
    if isinstance(series.dtype, pandas.IntervalDtype) and not categorical:
        ends = (
            _pandas_cells(end.to_series(), name, False).values
            for end in (series.array.left, series.array.right)
        )
        return Cells(next(ends), upper=next(ends))
    if isinstance(series.dtype, pandas.PeriodDtype):
        series = series.dt.start_time
    if isinstance(series.dtype, pandas.DatetimeTZDtype):
        series = series.dt.tz_convert(None)
    if series.dtype.kind in "cmM" or series.dtype == object:
        return from_array(series.to_numpy(), name, categorical)
    codes, levels = series.factorize()
    codes = np.where(codes < 0, np.nan, codes)
    declared = categorical or isinstance(series.dtype, pandas.CategoricalDtype)
    return Cells(codes, levels.tolist()) if declared else from_levels(codes, levels.tolist(), name)
