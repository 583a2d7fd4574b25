"""The work of a study, wherever it runs: select on a fold, or classify with what was selected."""

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from threadpoolctl import ThreadpoolController

import reducts
from reducts._catalogue import OPTIONS
from reducts.sklearn import IntervalKNN, IntervalPNN
from reducts.study.columns import encode
from reducts.study.noise import Noise
from reducts.study.specs import Classifier, Variant
from reducts.study.table import Fold, Table

Outcome = dict[str, Any]
Cell = Callable[["Bench"], Outcome]
Inputs = tuple[int, ...] | Variant
"""What a classifier sees: some columns, or the output of a transformer."""

_BATCH_SECONDS = 2


@dataclass
class Batch:
    """Cells, by key, that share a fold."""

    dataset: str
    fold: int
    noise: Noise
    cells: dict[str, Cell]


def run_batch(table: Table, batch: Batch) -> dict[str, Outcome]:
    """Each cell's outcome. It holds `seconds`, and `error` if the cell failed.

    A slow batch returns early with what it has, so that an interruption loses little.
    """
    deadline = perf_counter() + _BATCH_SECONDS
    bench = Bench(table, table.fold(batch.fold, batch.noise))
    outcomes = {}
    # One thread a cell: workers are not oversubscribed, and times and tied distances do not depend on them.
    with _thread_pools().limit(limits=1):
        for key, cell in batch.cells.items():
            bench.seconds = 0.0
            try:
                outcome = cell(bench)
            except Exception as error:
                outcome = failure(error)
            outcomes[key] = outcome | {"seconds": bench.seconds}
            if perf_counter() > deadline:
                break
    return outcomes


def failure(error: BaseException) -> Outcome:
    return {"error": f"{type(error).__name__}: {' '.join(str(error).split())}", "seconds": 0.0}


def unpack_hits(packed: str) -> NDArray[np.bool_]:
    """Which rows a model got right, from what `Bench.hits` stored."""
    count, bits = packed.split(":")
    return np.unpackbits(np.frombuffer(base64.b64decode(bits), np.uint8), count=int(count)).astype(bool)


class Bench:
    """One fold, with a clock and the matrices that neighbouring cells share."""

    def __init__(self, table: Table, fold: Fold) -> None:
        self.table, self.fold, self.seconds = table, fold, 0.0
        self._inputs: Inputs | None = None
        self._matrices: dict[tuple[int, bool], tuple[Any, Any]] = {}

    def select(self, variant: Variant) -> Outcome:
        """The features that a method selects on the training rows, or how many a transformer makes."""
        labels = self.fold.train_labels
        if variant.name is not None:
            X, options = self._native_train, self._options(variant)
            with self._timed():
                result = reducts.reduce(X, labels, method=variant.name, **options)
            features = result.features.tolist()
            return {"features": features, "size": len(features), "radius": result.options.get("radius")}
        features = list(self.table.usable)
        if variant.estimator is not None:
            matrix, _, sources = self._encoded
            estimator = clone(variant.estimator)
            with self._timed():
                estimator.fit(matrix.copy(), labels)
            if not hasattr(estimator, "get_support"):
                return {"features": None, "size": np.shape(estimator.transform(matrix[:1].copy()))[1]}
            features = [features[column] for column in np.unique(sources[estimator.get_support()])]
        return {"features": features, "size": len(features)}

    def test(self, inputs: Inputs, classifier: Classifier) -> Outcome:
        """The accuracy on the test rows."""
        return {"accuracy": float(self._right(self.fold, inputs, classifier).mean())}

    def validate(self, inputs: Inputs, classifier: Classifier) -> Outcome:
        """The cross-validated accuracy within the training rows."""
        right = [self._right(fold, inputs, classifier) for fold in self._inner]
        return {"accuracy": float(np.concatenate(right).mean())}

    def hits(self, inputs: Inputs, classifier: Classifier) -> Outcome:
        """Which test rows are predicted correctly."""
        right = self._right(self.fold, inputs, classifier)
        return {"hits": f"{len(right)}:{base64.b64encode(np.packbits(right).tobytes()).decode()}"}

    def _right(self, fold: Fold, inputs: Inputs, classifier: Classifier) -> NDArray[np.bool_]:
        if inputs != self._inputs:
            self._inputs, self._matrices = inputs, {}
        # With no feature, all that is left is to guess the commonest class.
        estimator = DummyClassifier() if inputs == () else classifier.estimator
        native = isinstance(estimator, IntervalKNN | IntervalPNN)
        if (id(fold), native) not in self._matrices:
            self._matrices[id(fold), native] = self._prepare(fold, inputs, native)
        # Copies, as an estimator may be set to overwrite its input.
        train, test = (matrix.copy() for matrix in self._matrices[id(fold), native])
        with self._timed():
            predicted = clone(estimator).fit(train, fold.train_labels).predict(test)
        return np.ravel(predicted) == fold.test_labels

    def _prepare(self, fold: Fold, inputs: Inputs, native: bool) -> tuple[Any, Any]:
        columns = self.table.usable if isinstance(inputs, Variant) else inputs
        train, test = fold.train.take(columns), fold.test.take(columns)
        if not isinstance(inputs, Variant):
            return (train.native(), test.native()) if native else encode(train, test)[:2]
        known, unseen, _ = encode(train, test)
        with self._timed():
            transformer = clone(inputs.estimator)
            made = transformer.fit_transform(known, fold.train_labels), transformer.transform(unseen)
        known, unseen = (matrix.toarray() if issparse(matrix) else matrix for matrix in made)
        return known, unseen

    def _options(self, variant: Variant) -> dict[str, Any]:
        """The variant's options with columns by position, and the table's identifiers left out."""
        options: dict[str, Any] = {"n_jobs": 1, "progress": False, "task": "classification"}
        options |= variant.options or {}
        for name in options:
            if OPTIONS[name].kind == "columns":
                options[name] = self.table.positions(options[name], name)
        # Identifiers were found once, before noise could disguise them.
        identifiers = self.table.identifiers if options.get("detect_identifiers", True) else []
        unwanted = set(identifiers).difference(options.get("include", ()))
        exclude = sorted(unwanted.union(self.table.targets, options.get("exclude", ())))
        return options | {"detect_identifiers": False, "exclude": exclude or None}

    @cached_property
    def _native_train(self) -> Any:
        return self.fold.train.native()

    @cached_property
    def _encoded(self) -> tuple[Any, Any, NDArray[np.intp]]:
        train = self.fold.train.take(self.table.usable)
        return encode(train, train.rows(np.arange(0)))

    @cached_property
    def _inner(self) -> list[Fold]:
        return self.fold.inner(self.table.seed)

    @contextmanager
    def _timed(self) -> Iterator[None]:
        start = perf_counter()
        try:
            yield
        finally:
            self.seconds += perf_counter() - start


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
