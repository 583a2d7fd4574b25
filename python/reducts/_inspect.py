"""Questions about given features, with no search. Each takes those options of `reduce` that apply to it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._job import Job, warn_of_identifiers
from ._reduce import Columns

T = TypeVar("T")


class Approximations(NamedTuple):
    """Rows by classes: bools, or degrees under the measures "fuzzy" and "fric"."""

    lower: NDArray[Any]
    upper: NDArray[Any]
    # For each row, its membership of any lower approximation.
    positive: NDArray[Any]
    classes: NDArray[Any]
    dropped_rows: NDArray[np.intp]


class Neighborhoods(NamedTuple):
    """Row i's neighbours are `indices[indptr[i]:indptr[i + 1]]`, ascending."""

    indptr: NDArray[np.intp]
    indices: NDArray[np.int32]
    dropped_rows: NDArray[np.intp]


def _ask(
    job: Job, call: Callable[..., tuple[T, Any, list[int]]], *features: Columns
) -> tuple[T, NDArray[np.intp]]:
    columns = [None if given is None else job.source.positions(given, "features") for given in features]
    for positions in columns:
        job.refuse_target(positions or (), "features")
    value, ignored, dropped_rows = job.run(call, *columns)
    if all(positions is None for positions in columns):
        warn_of_identifiers(job.ignored(ignored), stacklevel=3)
    return value, np.array(dropped_rows, np.intp)


def score(X: Any, y: Any = None, features: Columns = None, **options: Any) -> float:
    """The value of `measure` (default "quality") on these features, or on all."""
    return _ask(Job(X, y, options), _core.score, features)[0]


def feature_scores(X: Any, y: Any = None, **options: Any) -> NDArray[np.float64]:
    """How far each column on its own lowers the loss of `measure` (default "entropy"). Higher is better."""
    return _ask(Job(X, y, options), _core.feature_scores)[0]


def core(X: Any, y: Any = None, **options: Any) -> NDArray[np.intp]:
    """The positions of the columns without which all the others fail the constraint."""
    return np.array(_ask(Job(X, y, options), _core.core)[0], np.intp)


def approximations(X: Any, y: Any, features: Columns = None, **options: Any) -> Approximations:
    """Each class's lower and upper approximation on these features, or on all."""
    job = Job(X, y, options)
    (codes, lower, upper, graded), dropped_rows = _ask(job, _core.approximations, features)
    assert job.labels is not None
    inner, outer = (lower, upper) if graded else (lower > 0, upper > 0)
    return Approximations(inner, outer, inner.max(axis=1), job.labels.labels_of(codes), dropped_rows)


def neighborhoods(X: Any, features: Columns = None, **options: Any) -> Neighborhoods:
    """Every row's neighbours on these features, or on all."""
    (indptr, indices), dropped_rows = _ask(Job(X, None, options), _core.neighborhoods, features)
    return Neighborhoods(indptr.view(np.intp), indices.view(np.int32), dropped_rows)


def isotonic(
    values: ArrayLike, weights: ArrayLike | None = None, increasing: bool = True
) -> NDArray[np.float64]:
    """The monotone sequence nearest to `values` in weighted squared error."""

    def vector(name: str, given: ArrayLike) -> NDArray[np.float64]:
        array = np.require(given, float, ["A", "C"])
        if array.ndim != 1:
            raise ValueError(f"{name} must be one-dimensional, but has shape {array.shape}")
        return array

    return _core.isotonic(
        vector("values", values), None if weights is None else vector("weights", weights), bool(increasing)
    )
