"""What a user may write for a method or a classifier, and the runs that each stands for."""

import itertools
import json
import math
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pickle import PicklingError
from typing import Any

import joblib
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from reducts._catalogue import method_named
from reducts.sklearn import IntervalKNN, IntervalPNN, RoughSelector
from reducts.study.cache import digest

BASELINE = "all"
_MOST_SETTINGS = 100_000

CLASSIFIERS = {
    "knn": KNeighborsClassifier,
    "cart": DecisionTreeClassifier,
    "svm": SVC,
    "pnn": IntervalPNN,
    "interval_knn": IntervalKNN,
}


@dataclass(frozen=True)
class Variant:
    """A method at one point of the grid: a name with options, an estimator, or neither for the baseline."""

    label: str
    setting: dict[str, Any]
    key: str
    name: str | None = None
    options: dict[str, Any] | None = None
    estimator: Any = None


@dataclass(frozen=True)
class Classifier:
    label: str
    key: str
    estimator: Any


def expand_methods(methods: Any, grid: Mapping[str, list[Any]], seed: int) -> dict[str, list[Variant]]:
    """Each method's variants, over the grid's options that it takes and leaves open. Last, the baseline."""
    expanded = {}
    for label, spec, options in _labelled(methods, "methods"):
        if label != BASELINE:
            expanded[label] = _variants(label, spec, options, grid, seed)
        elif spec != BASELINE:
            raise ValueError(f"the label {BASELINE!r} is the baseline's; give that method another")
    varied = {option for variants in expanded.values() for each in variants for option in each.setting}
    # Radii may go unused, so that one call serves any list of methods.
    if unused := set(grid) - varied - {"radius"}:
        raise ValueError(f"grid varies {min(unused)!r}, but none of the methods takes it and leaves it open")
    return expanded | {BASELINE: [Variant(BASELINE, {}, BASELINE)]}


def make_classifiers(classifiers: Any, seed: int) -> list[Classifier]:
    made = []
    for label, spec, options in _labelled(classifiers, "classifiers"):
        if isinstance(spec, str):
            if spec.lower() not in CLASSIFIERS:
                raise ValueError(f"unknown classifier {spec!r}; use one of {', '.join(CLASSIFIERS)}")
            spec = CLASSIFIERS[spec.lower()]()
        estimator = _configured(spec, "predict", options, seed)
        made.append(Classifier(label, _estimator_key(estimator), estimator))
    return made


def parse_value(text: str) -> Any:
    """A typed number, true, false or list; anything else stays text."""
    for read in (int, float, json.loads, lambda word: json.loads(word.lower())):
        try:
            return read(text)
        except ValueError:
            continue
    return text


def _variants(
    label: str, spec: Any, options: dict[str, Any], grid: Mapping[str, list[Any]], seed: int
) -> list[Variant]:
    if isinstance(spec, RoughSelector):
        options = {name: value for name, value in spec.get_params().items() if value is not None} | options
        spec = options.pop("method")
    # As plain lists, which unlike long arrays and indexes print whole in a key.
    options = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in options.items()}
    if isinstance(spec, str) and spec.lower() == "pca":
        spec = PCA(n_components=0.95)
    if not isinstance(spec, str):
        base = _configured(spec, "transform", options, seed)
        settings = _settings(grid, set(base.get_params()) - set(options))
        estimators = [clone(base).set_params(**setting) for setting in settings]
        return [
            Variant(label, setting, _estimator_key(estimator), estimator=estimator)
            for setting, estimator in zip(settings, estimators, strict=True)
        ]
    method = method_named(spec)
    measures = [options["measure"]] if "measure" in options else grid.get("measure", [None])
    variants = []
    for measure in measures if "measure" in method.options else [None]:
        accepted = method.options_with(measure)
        if unknown := set(options) - accepted:
            raise ValueError(
                f"{label} takes no option {min(unknown)!r}; it takes {', '.join(sorted(accepted))}"
            )
        axes = {name: [measure] if name == "measure" else values for name, values in grid.items()}
        for setting in _settings(axes, accepted - set(options)):
            given = {"random_state": seed} | options | setting
            key = digest(method.name, sorted(given.items()))
            variants.append(Variant(label, setting, key, method.name, given))
    return variants


def _settings(grid: Mapping[str, list[Any]], open_options: Iterable[str]) -> list[dict[str, Any]]:
    axes = {name: values for name, values in grid.items() if name in open_options}
    if (count := math.prod(map(len, axes.values()))) > _MOST_SETTINGS:
        raise ValueError(f"the grid has {count:,} points, over the limit of {_MOST_SETTINGS:,}; thin it")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _labelled(specs: Any, argument: str) -> list[tuple[str, Any, dict[str, Any]]]:
    """The label, the name or estimator, and the options of each entry."""
    if isinstance(specs, Mapping):
        entries = [(str(label), *_split(spec)) for label, spec in specs.items()]
    else:
        is_pair = isinstance(specs, tuple) and len(specs) == 2 and isinstance(specs[1], Mapping)
        is_one = is_pair or isinstance(specs, str) or hasattr(specs, "fit") or not isinstance(specs, Iterable)
        parts = map(_split, [specs] if is_one else specs)
        entries = [(_label(spec, options), spec, options) for spec, options in parts]
    labels = [label for label, _, _ in entries]
    if not labels:
        raise ValueError(f"{argument} is empty; give at least one")
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(f"{argument} has {twice[0]!r} twice; drop one, or label them in a dict")
    return entries


def _split(spec: Any) -> tuple[Any, dict[str, Any]]:
    if isinstance(spec, str):
        name, *pairs = (part.strip() for part in spec.split(":"))
        if not all("=" in pair for pair in pairs):
            raise ValueError(f"cannot read {spec!r}; write NAME or NAME:OPTION=VALUE:OPTION=VALUE")
        return name, {option: parse_value(value) for option, value in (pair.split("=", 1) for pair in pairs)}
    if isinstance(spec, tuple | list) and len(spec) == 2 and isinstance(spec[1], Mapping):
        base, options = _split(spec[0])
        return base, options | {name: value for name, value in spec[1].items() if value is not None}
    return spec, {}


def _label(spec: Any, options: dict[str, Any]) -> str:
    name = spec if isinstance(spec, str) else " ".join(repr(spec).split())
    return ":".join([name, *(f"{option}={value}" for option, value in options.items())])


def _configured(estimator: Any, needs: str, options: dict[str, Any], seed: int) -> Any:
    """A copy with its options set, and seeded so that a study repeats."""
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, needs)):
        raise TypeError(f"expected a name or a scikit-learn estimator with {needs}(), not {estimator!r}")
    estimator = clone(estimator).set_params(**options)
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))


def _estimator_key(estimator: Any) -> str:
    try:
        return joblib.hash(estimator)
    except PicklingError:  # A lambda or a local class cannot be recognised again, so is never reused.
        return uuid.uuid4().hex
