"""Disturbing the training rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducts.study.columns import Columns


class Noise(NamedTuple):
    """The share of training rows that is disturbed, and where: "labels", "features" or "both"."""

    rate: float
    on: str

    def disturb(
        self, columns: Columns, labels: NDArray[Any], seed: list[int]
    ) -> tuple[Columns, NDArray[Any]]:
        if self.rate > 0:
            rng = np.random.default_rng(seed)
            if self.on != "features":
                labels = _noisy_labels(labels, self.rate, rng)
            if self.on != "labels":
                columns = _noisy_features(columns, self.rate, rng)
        return columns, labels


def _noisy_labels(labels: NDArray[Any], rate: float, rng: np.random.Generator) -> NDArray[Any]:
    classes, codes = np.unique(labels, return_inverse=True)
    rows = rng.permutation(len(labels))[: round(rate * len(labels))]
    codes[rows] += rng.integers(1, max(2, len(classes)), len(rows))
    return classes[codes % len(classes)]


def _noisy_features(columns: Columns, rate: float, rng: np.random.Generator) -> Columns:
    """In each column, that share of the rows takes another row's value, which suits any kind of column."""
    count, width = columns.values.shape[:2]
    rows = rng.random((count, width)).argsort(axis=0)[: round(rate * count)]
    donors = (rows + rng.integers(1, max(2, count), rows.shape)) % count
    values = columns.values.copy()
    values[rows, np.arange(width)] = columns.values[donors, np.arange(width)]
    return replace(columns, values=values)
