"""The FRIC paper's classifiers, on the Euclidean norm of the differences between intervals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from .. import _core
from .._arguments import expect, number
from .._cells import Floats, recode
from .._intervals import interval_ends
from .._job import Job
from ._validation import require_target, validated


class _IntervalClassifier(ClassifierMixin, BaseEstimator):
    """Numbers become intervals with the training rows' widths; categories and gaps stay as they are."""

    def _rule(self) -> tuple[int | None, float]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Any:
        X = validated(self, X, reset=True)
        require_target(self, y)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        job = Job(X, y, {})
        self.classes_, labels = np.unique(y, return_inverse=True)
        self._labels = labels.astype(np.uint32)
        self._half_widths = job.run(_core.half_widths)
        self._ends = interval_ends(job, self._half_widths)
        self._codes = {
            at: {level: code for code, level in enumerate(levels)} for at, levels in job.table.levels.items()
        }
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        job = Job(validated(self, X, reset=False), None, {"categorical": list(self._codes)})
        lower, upper = interval_ends(job, self._half_widths)
        for at, levels in job.table.levels.items():
            if levels and at not in self._codes:
                raise ValueError(f"column '{job.source.name(at)}' holds categories, but held numbers at fit")
            lower[:, at] = recode(lower[:, at], (self._codes[at].get(level, -1) for level in levels))
        # The crate takes the training rows and the new ones as one table.
        job.values, job.upper = np.vstack([self._ends[0], lower]), np.vstack([self._ends[1], upper])
        job.intervals = [at for at in range(self.n_features_in_) if at not in self._codes]
        job.categorical = list(self._codes)
        return job.run(_core.classify, self._labels, *self._rule())

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class IntervalKNN(_IntervalClassifier):
    """A vote among the `n_neighbors` nearest training rows. Equal votes go to the class of the nearest."""

    def __init__(self, n_neighbors: int = 3) -> None:
        self.n_neighbors = n_neighbors

    def _rule(self) -> tuple[int | None, float]:
        return max(0, int(expect("n_neighbors", self.n_neighbors, int | np.integer, "a whole number"))), 0.0


class IntervalPNN(_IntervalClassifier):
    """The class with the highest mean Gaussian kernel of width `sigma`."""

    def __init__(self, sigma: float = 0.1) -> None:
        self.sigma = sigma

    def _rule(self) -> tuple[int | None, float]:
        return None, number("sigma", self.sigma)
