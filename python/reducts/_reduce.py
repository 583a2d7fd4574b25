"""Selecting features."""

import warnings
from collections.abc import Iterable
from typing import Any

from . import _core
from ._arguments import expect, numbers_of
from ._job import Job, warn_of_identifiers
from ._result import Reduct, ReductsWarning

Columns = int | str | Iterable[int | str] | None


def reduce(
    X: Any,
    y: Any = None,
    method: str = "knn",
    *,
    radius: float | None = None,
    measure: str | None = None,
    precision: float | None = None,
    threshold: float | None = None,
    prune: bool | None = None,
    metric: str | None = None,
    scale: str | None = None,
    batch: int | None = None,
    radii: Iterable[float] | None = None,
    theta: float | None = None,
    delta: float | None = None,
    for_class: Any = None,
    task: str | None = None,
    detect_identifiers: bool | None = None,
    max_features: int | None = None,
    n_features_to_select: int | None = None,
    include: Columns = None,
    exclude: Columns = None,
    categorical: Columns = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
    timeout: float | None = None,
    progress: bool | None = None,
) -> Reduct:
    """Select the few columns of X that matter for y.

    None stands for an option's default. Giving an option that the method does not use is an error.
    Columns are given by name or by position.

    Parameters
    ----------
    X : array, nested lists, data frame or sparse matrix
        Rows by columns, or (rows, columns, 2) for intervals. NaN and null are missing values.
    y : labels, or the name of a column of X
        Classes. `knn` also takes real values, and several targets as columns.
    method : str
        "knn" picks the best features for a model; the others are the papers' methods.
    radius : float
        Rows within this distance are neighbours. Default 0.15.
    measure : str
        How a subset is judged. Default "quality".
    precision : float
        For "quality", the share of a row's neighbours that must be of its class, above 0.5. Default 1.
    threshold : float
        The share of what all features achieve that must be kept. Default 1.
    prune : bool
        Drop features that turn out not to be needed. Default True.
    metric : {"euclidean", "manhattan", "chebyshev"}
        How differences add up to a distance.
    scale : {"minmax", "rank", "none"}
        How numeric columns are scaled.
    batch : int
        Features that "dar" and "hmar" add in one step. Default 2.
    radii : floats
        The radii of "mgar". Default: five, from half the radius to one and a half times it.
    theta : float
        For the interval methods, the similarity from which cells are alike. Default 0.8.
    delta : float
        The significance above which "fric" keeps a feature. Default 0.1.
    for_class : label
        Judge only the rows of this class.
    task : {"classification", "regression", "multilabel"}
        What y is. Default: guessed from its values.
    detect_identifiers : bool
        Set aside columns that only number the rows. Default True.
    max_features : int
        Stop adding at this size.
    n_features_to_select : int
        Select exactly this many, with no pruning.
    include, exclude : columns
        Columns that must be in, or must stay out.
    categorical : columns
        Columns to treat as categories, beyond those whose type says so.
    n_jobs : int
        Threads. None and -1 mean all that the process may use.
    random_state : int
        The seed of random choices.
    timeout : float
        Seconds after which the best subset so far comes back.
    progress : bool
        Show progress on stderr. Default: in a terminal or notebook, after a second.
    """
    options = locals().copy()
    del options["X"], options["y"], options["method"]
    job = Job(X, y, options)
    reduct = _reduct(job, job.run(_core.reduce, expect("method", method, str, "a name")))
    warn_of_identifiers(reduct.ignored, stacklevel=2)
    if reduct.predictive is False:
        message = "no feature predicts y better than chance, so the selection is arbitrary"
        warnings.warn(message, ReductsWarning, stacklevel=2)
    return reduct


def sweep(X: Any, y: Any, radii: Iterable[float], method: str = "fgs", **options: Any) -> list[Reduct | None]:
    """`reduce` at each radius, sharing the work that they can.

    None stands for a radius at which all features together are no better than none.
    """
    job = Job(X, y, options)
    records = job.run(_core.sweep, numbers_of("radii", radii), expect("method", method, str, "a name"))
    reducts = [_reduct(job, record) if record else None for record in records]
    warn_of_identifiers(next((reduct.ignored for reduct in reducts if reduct), {}), stacklevel=2)
    return reducts


def _reduct(job: Job, record: dict[str, Any]) -> Reduct:
    options = record["options"]
    if "for_class" in options and job.labels:
        label = job.labels.labels_of([options["for_class"]]).tolist()[0]
        options["for_class"] = label if isinstance(label, str | int | float) else str(label)
    if job.target_columns:
        options["exclude"] = options["exclude"][: -len(job.target_columns)]
    if options.get("timeout") == float("inf"):
        del options["timeout"]
    record["timing"]["phases"] = dict(record["timing"]["phases"])
    record["ignored"] = job.ignored(record["ignored"])
    record.update(n_columns=job.source.n_columns, columns=job.names, target_columns=job.target_columns)
    return Reduct(record)
