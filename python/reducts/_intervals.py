"""Numbers as intervals."""

from typing import Any

import numpy as np

from . import _core
from ._cells import Floats
from ._job import Job


def to_intervals(X: Any, reference: Any = None) -> Floats:
    """An (n, m, 2) array of lower and upper ends: each number plus and minus two standard deviations.

    The deviations are those of the columns of `reference`, by default X itself; give the training rows
    to convert test rows. Intervals stay as they are.
    """
    job = Job(X, None, {})
    known = job if reference is None else Job(reference, None, {})
    for column in job.categorical:
        raise ValueError(
            f"column '{job.source.name(column)}' holds categories, which are no intervals; "
            "the interval methods take the table as it is"
        )
    if known.source.n_columns != job.source.n_columns:
        raise ValueError(f"X has {job.source.n_columns} columns but reference has {known.source.n_columns}")
    return np.stack(interval_ends(job, known.run(_core.half_widths)), axis=2)


def interval_ends(job: Job, half_widths: Floats) -> tuple[Floats, Floats]:
    """The table's lower and upper ends, with numbers widened by `half_widths`."""
    with np.errstate(over="ignore", invalid="ignore"):
        lower, upper = job.values - half_widths, job.values + half_widths
    if job.upper is not None:
        lower[:, job.intervals], upper[:, job.intervals] = (
            job.values[:, job.intervals],
            job.upper[:, job.intervals],
        )
    for column in np.flatnonzero((np.isinf(lower) | np.isinf(upper)).any(axis=0)).tolist():
        raise ValueError(f"column '{job.source.name(column)}' gives intervals with infinite ends; rescale it")
    return lower, upper
