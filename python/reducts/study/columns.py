"""Feature values, in the forms that this package and scikit-learn take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Columns:
    """Rows by columns, with a last axis for the two ends if any column holds intervals.

    Categories are codes, and gaps are NaN.
    """

    values: Matrix
    categorical: NDArray[np.bool_]
    interval: NDArray[np.bool_]

    def rows(self, rows: NDArray[np.intp]) -> "Columns":
        return replace(self, values=self.values[rows])

    def take(self, columns: Sequence[int]) -> "Columns":
        chosen = np.array(columns, dtype=np.intp)
        values, interval = self.values[:, chosen], self.interval[chosen]
        if values.ndim == 3 and not interval.any():
            values = values[..., 0]
        return Columns(values, self.categorical[chosen], interval)

    def native(self) -> Any:
        """An array if one can say what the columns are, else a frame."""
        if self.interval.all() or not (self.interval.any() or self.categorical.any()):
            return self.values
        return pd.DataFrame({f"x{column}": self._series(column) for column in range(len(self.interval))})

    def _series(self, column: int) -> Any:
        if self.interval[column]:
            return pd.arrays.IntervalArray.from_arrays(*self.values[:, column].T, closed="both")
        values = np.atleast_3d(self.values)[:, column, 0]
        return pd.Categorical(values) if self.categorical[column] else values


def encode(train: Columns, test: Columns) -> tuple[Matrix, Matrix, NDArray[np.intp]]:
    """Both as plain numbers, with the column that each new one came from. Only `train` is learnt from.

    Numbers, and the two ends of intervals, are scaled to [0, 1], and their gaps take the median.
    A category gets a column per level; a gap or an unseen level is 0 in all of them.
    """
    count = len(train.values)
    stacked = np.atleast_3d(np.concatenate([train.values, test.values]))
    numeric, upper = np.flatnonzero(~train.categorical), np.flatnonzero(train.interval)
    blocks = [_scaled(np.hstack([stacked[:, numeric, 0], stacked[:, upper, -1]]), count)]
    sources = [numeric, upper]
    for column in np.flatnonzero(train.categorical):
        codes = stacked[:, column, 0]
        levels = np.unique(codes[:count][~np.isnan(codes[:count])])
        # Two different levels then lie at distance 1, as the ends of a number's range do.
        blocks.append((codes[:, None] == levels) * np.sqrt(0.5))
        sources.append(np.full(len(levels), column))
    matrix = np.hstack(blocks)
    return matrix[:count], matrix[count:], np.concatenate(sources)


def _scaled(values: Matrix, count: int) -> Matrix:
    gaps = np.isnan(values)
    for column in np.flatnonzero(gaps.any(axis=0)):
        known = values[:count, column][~gaps[:count, column]]
        values[gaps[:, column], column] = np.median(known) if len(known) else 0
    low = values[:count].min(axis=0)
    span = values[:count].max(axis=0) - low
    return (values - low) / np.where(span > 0, span, np.inf)
