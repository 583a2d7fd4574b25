"""Tests of whether methods differ over several tables. In every score, higher is better."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats


class Duel(NamedTuple):
    """One method against another, with the two-sided p-values of the sign and signed-rank tests."""

    wins: int
    ties: int
    losses: int
    sign_p: float
    wilcoxon_p: float


class Friedman(NamedTuple):
    """Mean ranks (1 is best), Friedman's statistic, Iman and Davenport's F and its p, Nemenyi's distance."""

    ranks: pd.Series
    tables: int
    chi_squared: float
    f: float
    p: float
    critical_distance: float


def duel(first: ArrayLike, second: ArrayLike) -> Duel:
    """Compare two methods' scores, one per table. Both tests leave out the ties."""
    lead = _settled(np.asarray(first, dtype=float) - np.asarray(second, dtype=float))
    wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    if wins + losses == 0:
        return Duel(0, len(lead), 0, 1.0, 1.0)
    sign_p = stats.binomtest(wins, wins + losses).pvalue
    wilcoxon_p = stats.wilcoxon(lead[lead != 0]).pvalue
    return Duel(wins, len(lead) - wins - losses, losses, float(sign_p), float(wilcoxon_p))


def friedman(scores: pd.DataFrame | ArrayLike, alpha: float = 0.05) -> Friedman:
    """Rank the methods (columns) on each table (row), and test whether their mean ranks differ."""
    frame = pd.DataFrame(scores)
    tables, methods = frame.shape
    if tables < 2 or methods < 2:
        raise ValueError(f"Friedman's test needs two or more tables and methods, not {tables} and {methods}")
    ranks = stats.rankdata(-_settled(frame.to_numpy(dtype=float)), axis=1).mean(axis=0)
    chi_squared = float(12 * tables / (methods * (methods + 1)) * np.sum((ranks - (methods + 1) / 2) ** 2))
    f = iman_davenport(chi_squared, tables, methods)
    p = float(stats.f.sf(f, methods - 1, (methods - 1) * (tables - 1)))
    distance = critical_distance(tables, methods, alpha)
    return Friedman(pd.Series(ranks, index=frame.columns), tables, chi_squared, f, p, distance)


def iman_davenport(chi_squared: float, tables: int, methods: int) -> float:
    """Friedman's statistic as an F; infinite when all tables rank the methods alike."""
    room = tables * (methods - 1) - chi_squared
    return (tables - 1) * chi_squared / room if room > 1e-9 else np.inf


def critical_distance(tables: int, methods: int, alpha: float = 0.05) -> float:
    """The least gap between two mean ranks that Nemenyi's test calls significant."""
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must be between 0 and 1, not {alpha!r}")
    q = stats.studentized_range.ppf(1 - alpha, methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(methods * (methods + 1) / (6 * tables)))


def _settled(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Round, so that the order in which folds were summed cannot break a tie."""
    if np.isnan(scores).any():
        raise ValueError("the scores have gaps; leave out the tables on which a method has no result")
    return scores.round(12)
