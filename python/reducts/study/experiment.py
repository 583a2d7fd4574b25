"""Carry out a study: select on every fold, then classify once with each distinct subset."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import sklearn
from tqdm.auto import tqdm

import reducts
from reducts.study.cache import Cache, digest
from reducts.study.cells import Batch, Cell, Inputs, Outcome
from reducts.study.noise import Noise
from reducts.study.specs import Classifier, Variant
from reducts.study.table import HALVES, Table
from reducts.study.workers import Runner

# The cells of a batch share the cost of sending it and of preparing its fold.
_BATCH_CELLS = 64

_ERROR_PREFIX = {"test": "", "validate": "within the training rows: ", "hits": "classification stability: "}


class Place(NamedTuple):
    dataset: str
    noise: Noise
    fold: int


class Selection(NamedTuple):
    """What a variant selected on a fold, and the keys of the cells that judge it, for each classifier."""

    place: Place
    variant: Variant
    position: int
    outcome: Outcome
    judged: list[dict[str, str]]


@dataclass
class Experiment:
    tables: dict[str, Table]
    methods: dict[str, list[Variant]]
    classifiers: list[Classifier]
    noises: list[Noise]
    validate: bool
    measure_stability: bool
    progress: bool | None
    seconds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        versions = reducts.__version__, sklearn.__version__, np.__version__
        self._place_keys = {
            Place(dataset, noise, fold): digest(versions, key, tuple(noise) if noise.rate else ())
            for dataset, table in self.tables.items()
            for keys in [table.fold_keys()]
            for noise in self.noises
            for fold, key in keys.items()
        }

    @property
    def key(self) -> str:
        variants = [variant.key for variants in self.methods.values() for variant in variants]
        return digest(list(self._place_keys.items()), variants, [each.key for each in self.classifiers])

    def run(self, runner: Runner, cache: Cache) -> pd.DataFrame:
        """One row per variant, fold and classifier."""
        cells: dict[Place, dict[str, Cell]] = defaultdict(dict)
        planned = []
        for place in (place for place in self._place_keys if place.fold != HALVES):
            for variants in self.methods.values():
                for position, variant in enumerate(variants):
                    key = f"{self._place_keys[place]} {variant.key}"
                    cells[place][key] = methodcaller("select", variant)
                    planned.append((place, variant, position, key))
        selected = self._finish("selecting", cells, runner, cache)

        cells = defaultdict(dict)
        selections = [
            Selection(
                place, variant, position, selected[key], self._judge(place, variant, selected[key], cells)
            )
            for place, variant, position, key in planned
        ]
        judged = self._finish("classifying", cells, runner, cache)
        return pd.DataFrame([row for selection in selections for row in self._rows(selection, judged)])

    def _judge(
        self, place: Place, variant: Variant, outcome: Outcome, cells: dict[Place, dict[str, Cell]]
    ) -> list[dict[str, str]]:
        """Add the cells that judge a selection, and give their keys. Equal subsets share them."""
        keys: list[dict[str, str]] = [{} for _ in self.classifiers]
        if "error" in outcome:
            return keys
        inputs: Inputs = variant if outcome["features"] is None else tuple(sorted(outcome["features"]))
        inputs_key = variant.key if inputs is variant else digest(inputs)
        purposes = {"test": place}
        if self.validate and len(self.methods[variant.label]) > 1:
            purposes["validate"] = place
        if self.measure_stability and inputs is not variant:
            purposes["hits"] = place._replace(fold=HALVES)
        for purpose, where in purposes.items():
            for classifier, own in zip(self.classifiers, keys, strict=True):
                key = own[purpose] = f"{self._place_keys[where]} {inputs_key} {classifier.key} {purpose}"
                cells[where][key] = methodcaller(purpose, inputs, classifier)
        return keys

    def _finish(
        self, phase: str, cells: dict[Place, dict[str, Cell]], runner: Runner, cache: Cache
    ) -> dict[str, Outcome]:
        """The outcome of every cell, from the cache or by running it."""
        outcomes: dict[str, Any] = {}
        batches: list[Batch] = []
        for place, wanted in cells.items():
            found = {key: cache.get(key) for key in wanted if key not in outcomes}
            outcomes |= found
            missing = {key: wanted[key] for key, outcome in found.items() if outcome is None}
            batches += _pieces(Batch(place.dataset, place.fold, place.noise, missing), _BATCH_CELLS)
        done = len(outcomes) - sum(len(batch.cells) for batch in batches)
        hidden, delay = (None, 1) if self.progress is None else (not self.progress, 0)
        self.seconds[phase] = 0.0
        with tqdm(
            desc=phase, total=len(outcomes), initial=done, unit="cell", disable=hidden, delay=delay
        ) as bar:
            for finished in _until_done(runner, batches):
                # A failure may have passed by the next run, so it is not kept.
                cache.put((key, outcome) for key, outcome in finished.items() if "error" not in outcome)
                outcomes |= finished
                self.seconds[phase] += sum(outcome["seconds"] for outcome in finished.values())
                bar.update(len(finished))
        return outcomes

    def _rows(self, selection: Selection, judged: dict[str, Outcome]) -> Iterator[dict[str, Any]]:
        place, variant, position, outcome, keys = selection
        features = outcome.get("features")
        radius = (variant.options or {}).get("radius", outcome.get("radius"))
        shared = {
            "dataset": place.dataset,
            "method": variant.label,
            "radius": np.nan if radius is None else radius,
            **variant.setting,
            "noise": place.noise.rate,
            "fold": place.fold,
            "size": outcome.get("size", np.nan),
            "seconds": np.nan if "error" in outcome else outcome["seconds"],
            "features": None if features is None else tuple(features),
            "variant": position,
        }
        for classifier, own in zip(self.classifiers, keys, strict=True):
            found = {purpose: judged[key] for purpose, key in own.items()}
            errors = (_ERROR_PREFIX[name] + cell["error"] for name, cell in found.items() if "error" in cell)
            yield shared | {
                "classifier": classifier.label,
                "accuracy": found.get("test", {}).get("accuracy", np.nan),
                "validation": found.get("validate", {}).get("accuracy", np.nan),
                "hits": found.get("hits", {}).get("hits"),
                "error": outcome.get("error") or next(errors, None),
            }


def _until_done(runner: Runner, batches: list[Batch]) -> Iterator[dict[str, Outcome]]:
    """Run the batches, and then what the slow ones left, in pieces as large as they managed."""
    while batches:
        by_first_key = {next(iter(batch.cells)): batch for batch in batches}
        left: list[Batch] = []
        for finished in runner(batches):
            yield finished
            batch = by_first_key[next(iter(finished))]
            rest = {key: cell for key, cell in batch.cells.items() if key not in finished}
            left += _pieces(replace(batch, cells=rest), len(finished))
        batches = left


def _pieces(batch: Batch, size: int) -> Iterator[Batch]:
    cells = iter(batch.cells.items())
    while some := dict(itertools.islice(cells, size)):
        yield replace(batch, cells=some)
