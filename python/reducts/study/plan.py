"""`compare`: check what was asked for, before any of it runs."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from time import perf_counter
from typing import Any

import numpy as np

from reducts.study.cache import open_cache
from reducts.study.experiment import Experiment
from reducts.study.noise import Noise
from reducts.study.results import COLUMNS, Study
from reducts.study.specs import expand_methods, make_classifiers
from reducts.study.table import Table, prepare
from reducts.study.tuning import TUNINGS
from reducts.study.workers import workers

_MOST_ROWS = 5_000_000


def compare(
    tables: Mapping[str, tuple[Any, Any]],
    methods: Any,
    radii: Iterable[float] | float | None = None,
    grid: Mapping[str, Iterable[Any]] | None = None,
    noise: Iterable[float] | float | None = None,
    folds: Any = 5,
    classifiers: Any = ("knn", "cart", "svm"),
    cache: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
    *,
    noise_on: str = "labels",
    tuning: str = "training",
    reference: str | None = None,
    classification_stability: bool = True,
    progress: bool | None = None,
) -> Study:
    """Select on training rows and classify test rows, for every table, method, setting, noise and fold.

    Args:
        tables: a name for each `(X, y)`, in any form that `reduce` takes. The targets are classes.
        methods: a list, or a dict by label. Each is a name, `"fgs:measure=entropy"`,
            `("fgs", {"measure": "entropy"})`, `"pca"`, or a scikit-learn selector or transformer.
            All features are always added, as `"all"`.
        radii: the radii to try. A method with no radius runs once.
        grid: values to try for other options. Each method runs over those that it takes.
        noise: shares of the training rows to disturb; by default only 0.
        folds: a number of stratified folds, or a scikit-learn splitter.
        classifiers: written as methods are: "knn", "cart", "svm", "pnn", "interval_knn" or estimators.
        cache: a folder that keeps finished cells, for this study or any that shares some.
        n_jobs: as in joblib: None is one process unless `parallel_config` says otherwise, -1 is all.
        random_state: seeds the folds, the noise, the methods and every estimator that has no seed.
        noise_on: "labels", "features" or "both".
        tuning: how summaries treat several settings of a method. "training" picks one per fold within
            the training rows; "mean" averages them; "optimistic" picks the best on the test rows.
        reference: the method that ratios and pairwise tests are against; by default the first.
        classification_stability: whether to measure it, which takes one more fit per distinct subset.
        progress: a bar on stderr; by default only in a terminal or notebook, after a second.
    """
    start = perf_counter()
    _check_choice("noise_on", noise_on, ("labels", "features", "both"))
    _check_choice("tuning", tuning, TUNINGS)
    seed = 0 if random_state is None else random_state
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise ValueError(f"random_state must be a whole number from 0 to 2**32 - 1, not {seed!r}")
    seed = int(seed)
    axes = _grid(radii, grid or {})
    rates = _numbers("noise", 0 if noise is None else noise, most=1)
    variants = expand_methods(methods, axes, seed)
    reference = next(iter(variants)) if reference is None else reference
    _check_choice("reference", reference, variants)
    judges = make_classifiers(classifiers, seed)
    prepared = _tables(tables, folds, seed)
    rows = sum(len(table.folds) for table in prepared.values()) * sum(map(len, variants.values()))
    if (rows := rows * len(rates) * len(judges)) > _MOST_ROWS:
        raise ValueError(f"this study has {rows:,} rows, over the limit of {_MOST_ROWS:,}; split it by table")

    noises = [Noise(rate, noise_on) for rate in rates]
    experiment = Experiment(
        prepared, variants, judges, noises, tuning == "training", classification_stability, progress
    )
    with open_cache(cache) as store, workers(prepared, n_jobs, experiment.key) as runner:
        cells = experiment.run(runner, store)
    study = Study(
        cells,
        names={dataset: table.features for dataset, table in prepared.items()},
        axes=[name for name in axes if name != "radius"],
        tuning=tuning,
        reference=reference,
        noise_on=noise_on,
        random_state=seed,
    )
    study.timing = experiment.seconds | {"total": perf_counter() - start}
    return study


def _tables(tables: Any, folds: Any, seed: int) -> dict[str, Table]:
    if not isinstance(tables, Mapping) or not tables:
        raise TypeError("tables must be a dict with a name for each table, such as {'wine': (X, y)}")
    prepared = {}
    for name, pair in tables.items():
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"table {name!r} must be a pair (X, y), not a {type(pair).__name__}")
        if str(name) in prepared:
            raise ValueError(f"two tables are named {name!r}")
        try:
            prepared[str(name)] = prepare(pair[0], pair[1], folds, seed)
        except (ValueError, TypeError) as error:
            kind = ValueError if isinstance(error, ValueError) else TypeError
            raise kind(f"table {name!r}: {error}") from error
    return prepared


def _grid(radii: Any, grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(grid, Mapping):
        raise TypeError(f"grid must be a dict such as {{'theta': [0.7, 0.8]}}, not a {type(grid).__name__}")
    if radii is not None and "radius" in grid:
        raise ValueError("give the radii in radii or in grid, not in both")
    radii = grid.get("radius", radii)
    axes = {} if radii is None else {"radius": _numbers("radii", radii, most=np.inf)}
    for name, values in grid.items():
        if name == "radius":
            continue
        if name in (*COLUMNS, "variant", "hits"):
            raise ValueError(f"grid cannot vary {name!r}, a column of the results; list one method per value")
        axes[name] = _values(f"grid[{name!r}]", values)
    return axes


def _values(argument: str, values: Any) -> list[Any]:
    """Distinct plain values; a single one stands for a list of one."""
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not listed:
        raise ValueError(f"{argument} is empty; give at least one value")
    plain = (value.tolist() if isinstance(value, np.generic | np.ndarray) else value for value in listed)
    return list(dict.fromkeys(tuple(value) if isinstance(value, list) else value for value in plain))


def _numbers(argument: str, values: Any, most: float) -> list[float]:
    listed = _values(argument, values)
    for value in listed:
        if not isinstance(value, Real) or not 0 <= float(value) < most:
            raise ValueError(f"{argument} must hold numbers from 0 to below {most}, not {value!r}")
    return [float(value) for value in listed]


def _check_choice(argument: str, value: Any, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise ValueError(f"{argument} must be one of {', '.join(map(repr, choices))}, not {value!r}")
