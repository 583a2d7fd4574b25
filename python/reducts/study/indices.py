"""How far the subsets chosen on different samples, and their predictions, agree."""

from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Estimate(NamedTuple):
    """A stability with its variance and confidence interval."""

    value: float
    variance: float
    low: float
    high: float


def stability(subsets: Iterable[ArrayLike], n_features: int, index: str = "nogueira") -> float:
    """The agreement of two or more subsets: 1 if they are the same, about 0 if drawn at random.

    Each subset holds column positions, or one bool per column. `index` is "nogueira" or "akashata".
    """
    if index == "nogueira":
        return nogueira(subsets, n_features).value
    if index == "akashata":
        return _akashata(_selection_matrix(subsets, n_features))
    raise ValueError(f"index must be 'nogueira' or 'akashata', not {index!r}")


def nogueira(subsets: Iterable[ArrayLike], n_features: int, confidence: float = 0.95) -> Estimate:
    """The stability of Nogueira, Sechidis and Brown (JMLR 2018), with its asymptotic interval."""
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, not {confidence!r}")
    selected = _selection_matrix(subsets, n_features)
    count = len(selected)
    frequency, shares = selected.mean(axis=0), selected.mean(axis=1)
    share = shares.mean()
    chance = share * (1 - share)
    if chance == 0:  # Every subset is full, or every one is empty.
        return Estimate(1.0, 0.0, 1.0, 1.0)
    value = 1 - count / (count - 1) * np.mean(frequency * (1 - frequency)) / chance
    overlap = selected @ frequency / n_features - shares * share
    influence = (overlap + value / 2 * (2 * shares * share - shares - share + 1)) / chance
    variance = 4 * influence.var() / count
    margin = NormalDist().inv_cdf((1 + confidence) / 2) * np.sqrt(variance)
    return Estimate(float(value), float(variance), float(value - margin), float(value + margin))


def classification_stability(hits: ArrayLike) -> float:
    """The share of rows on which two models are both right or both wrong, averaged over pairs.

    `hits[i, j]` says whether model i predicted row j correctly.
    """
    matrix = np.asarray(hits, dtype=bool)
    if matrix.ndim != 2 or len(matrix) < 2:
        raise ValueError(f"hits needs a row for each of two or more models; its shape is {matrix.shape}")
    count, right = len(matrix), matrix.sum(axis=0)
    return float(1 - 2 * np.mean(right * (count - right)) / (count * (count - 1)))


def _akashata(selected: NDArray[np.float64]) -> float:
    count, n_features = selected.shape
    shared = selected @ selected.T
    own = selected.sum(axis=1, keepdims=True)
    other = own.T
    expected = own * other / n_features
    attainable = np.minimum(own, other) - np.maximum(0, own + other - n_features)
    span = np.where(own == other, own - expected, attainable)
    # Beside a full or empty subset the overlap is forced: only an equal subset agrees with it.
    similarity = np.divide(shared - expected, span, out=(own == other).astype(float), where=span > 0)
    return float(similarity[~np.eye(count, dtype=bool)].mean())


def _selection_matrix(subsets: Iterable[ArrayLike], n_features: int) -> NDArray[np.float64]:
    listed = [np.array(list(subset) if isinstance(subset, Iterable) else subset) for subset in subsets]
    if len(listed) < 2:
        raise ValueError(f"stability needs two or more subsets, not {len(listed)}")
    if n_features < 1:
        raise ValueError(f"n_features must be at least 1, not {n_features!r}")
    selected = np.zeros((len(listed), n_features))
    for row, subset in enumerate(listed):
        if subset.size == 0:
            continue
        is_mask = subset.dtype == bool and subset.shape == (n_features,)
        is_whole = subset.dtype.kind in "iu" and subset.ndim == 1
        if not (is_mask or (is_whole and subset.min() >= 0 and subset.max() < n_features)):
            raise ValueError(
                f"subset {row} must hold positions from 0 to {n_features - 1}, or {n_features} bools; "
                f"it starts with {subset.ravel()[:5].tolist()}"
            )
        selected[row, subset] = 1
    return selected
