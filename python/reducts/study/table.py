"""A study's table: checked once, split, and dealt out as folds with noise in their training rows."""

from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd
from numpy.typing import NDArray

import reducts
from reducts._job import Job
from reducts._table import Source
from reducts.study.cache import digest
from reducts.study.columns import Columns
from reducts.study.noise import Noise
from reducts.study.splits import Split, make_splits, stratified

HALVES = -1
"""In place of a fold's number: the fixed halves on which classification stability is measured."""

_INNER_FOLDS = 3


@dataclass(frozen=True)
class Fold:
    """Training rows, with their noise, and clean test rows."""

    train: Columns
    train_labels: NDArray[Any]
    test: Columns
    test_labels: NDArray[Any]

    def inner(self, seed: int) -> list["Fold"]:
        """Folds of the training rows alone."""
        labels = self.train_labels
        return [
            Fold(self.train.rows(train), labels[train], self.train.rows(test), labels[test])
            for train, test in stratified(labels, _INNER_FOLDS, np.random.default_rng(seed))
        ]


@dataclass(frozen=True)
class Table:
    """Everything about one table that a worker needs."""

    columns: Columns
    labels: NDArray[Any]
    names: list[str]
    targets: list[int]
    identifiers: list[int]
    splits: dict[int, Split]
    seed: int

    @property
    def folds(self) -> list[int]:
        return [fold for fold in self.splits if fold != HALVES]

    @property
    def features(self) -> dict[int, str]:
        """Names by position, without a column that holds the target."""
        return {column: name for column, name in enumerate(self.names) if column not in self.targets}

    @property
    def usable(self) -> tuple[int, ...]:
        return tuple(sorted(self.features.keys() - self.identifiers))

    def positions(self, columns: Any, option: str) -> list[int]:
        return Source(pd.DataFrame(columns=self.names)).positions(columns, option)

    def fold_keys(self) -> dict[int, str]:
        """For each fold, a digest of all that its cells can depend on in the table."""
        arrays = joblib.hash((self.columns, self.labels))
        content = digest(arrays, self.names, self.targets, self.identifiers, self.seed)
        return {fold: digest(content, fold, joblib.hash(split)) for fold, split in self.splits.items()}

    def fold(self, fold: int, noise: Noise) -> Fold:
        train, test = self.splits[fold]
        columns, labels = self.columns.rows(train), self.labels[train]
        columns, labels = noise.disturb(columns, labels, [self.seed, fold - HALVES])
        return Fold(columns, labels, self.columns.rows(test), self.labels[test])


def prepare(X: Any, y: Any, folds: Any, seed: int) -> Table:
    """Check a table as `reduce` does, find its identifiers, and split it."""
    job = Job(X, y, {})
    if job.labels is None or job.labels.values.shape[1] != 1:
        raise ValueError("a study measures accuracy, so y must be one column of classes")
    ignored = _cheapest_reduct(X, y).ignored
    names = [job.source.name(column) for column in range(job.source.n_columns)]
    columns = np.arange(len(names))
    values = np.array(job.values, dtype=float, order="C")
    interval = np.isin(columns, job.intervals)
    if job.upper is not None:
        values = np.stack([values, np.where(interval, job.upper, values)], axis=2)
    codes, levels = job.labels.values[:, 0].astype(np.int64), job.labels.levels[0]
    labels = codes if levels is None else np.array(list(map(str, levels)))[codes]
    splits = dict(enumerate(make_splits(folds, np.atleast_3d(values)[..., 0], codes, seed)))
    splits[HALVES] = stratified(codes, 2, np.random.default_rng(seed))[0]
    return Table(
        Columns(values, np.isin(columns, job.categorical), interval),
        labels,
        names,
        targets=job.target_columns,
        identifiers=[column for column, name in enumerate(names) if ignored.get(name) == "identifier"],
        splits=splits,
        seed=seed,
    )


def _cheapest_reduct(X: Any, y: Any) -> reducts.Reduct:
    try:
        return reducts.reduce(X, y, method="irffr", progress=False)
    except ValueError:
        # Any other fault is raised again here.
        reducts.reduce(X, y, method="irffr", progress=False, task="classification")
        raise ValueError(
            "y holds real values, but a study needs classes; if they are, give them as text"
        ) from None
