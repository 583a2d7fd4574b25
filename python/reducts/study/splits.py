"""Which rows train and which test."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


@dataclass
class HalfSplit:
    """The irffr paper's splitter: one half always tests, and each fold trains on the other, less a part."""

    n_splits: int = 10
    random_state: int | None = None

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Yield the training and test rows of each fold."""
        labels, rng = np.asarray(y), np.random.default_rng(self.random_state)
        half, test = stratified(labels, 2, rng)[0]
        for train, _ in stratified(labels[half], self.n_splits, rng):
            yield half[train], test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits


def stratified(labels: NDArray[Any], count: int, rng: np.random.Generator) -> list[Split]:
    """Deal shuffled rows to folds class by class. Unlike StratifiedKFold, this takes classes of any size."""
    if not 2 <= count <= len(labels):
        raise ValueError(f"folds must be from 2 to the number of rows to split ({len(labels)}), not {count}")
    shuffled = rng.permutation(len(labels))
    fold = np.empty(len(labels), dtype=np.intp)
    fold[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % count
    return [(np.flatnonzero(fold != part), np.flatnonzero(fold == part)) for part in range(count)]


def make_splits(folds: Any, X: NDArray[np.float64], labels: NDArray[Any], seed: int) -> list[Split]:
    """The folds that a number or a scikit-learn splitter stands for."""
    if isinstance(folds, Integral):
        return stratified(labels, int(folds), np.random.default_rng(seed))
    if not hasattr(folds, "get_n_splits"):
        raise TypeError(f"folds must be a whole number or a scikit-learn splitter, not {folds!r}")
    splitter = copy.deepcopy(folds)
    if getattr(splitter, "random_state", seed) is None:
        splitter.random_state = seed
    return [(np.sort(train), np.sort(test)) for train, test in splitter.split(X, labels)]
