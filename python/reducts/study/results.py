"""A finished study, and the tables that are read from it."""

import os
from typing import Any

import numpy as np
import pandas as pd

from reducts.study.significance import Duel, Friedman, duel, friedman
from reducts.study.specs import BASELINE
from reducts.study.tuning import MEANS, STABILITIES, TUNINGS, kept_cells, summarise

COLUMNS = [
    *("dataset", "method", "radius", "noise", "fold", "classifier"),
    *("accuracy", "size", "seconds", "features", "validation", "error"),
]
METRICS = [*MEANS, "nogueira", "akashata", "classification_stability"]


class Study:
    """What `compare` found.

    `table` has a row per dataset, method, radius, grid option, noise, fold and classifier. A cell that
    failed has a gap for its accuracy, and its reason in `error`. `timing` holds the seconds that this call
    spent selecting, classifying and in total.

    Methods that take `**where` pick rows by it, as in `classifier="knn", noise=0.1`, and average the rest.
    It may also name another `tuning`.
    """

    def __init__(
        self,
        cells: pd.DataFrame,
        *,
        names: dict[str, dict[int, str]],
        axes: list[str],
        tuning: str,
        reference: str,
        noise_on: str,
        random_state: int,
    ) -> None:
        self.table = cells[[*COLUMNS[:3], *axes, *COLUMNS[3:]]]
        self.methods: list[str] = cells["method"].unique().tolist()
        self.axes = [axis for axis in ["radius", *axes, "noise"] if cells[axis].nunique() > 1]
        self.names, self.tuning, self.reference = names, tuning, reference
        self.noise_on, self.random_state = noise_on, random_state
        self.timing: dict[str, float] = {}
        self._cells = cells
        self._summaries: dict[tuple[str, str], pd.DataFrame] = {}

    def __repr__(self) -> str:
        shown = ["noise", "classifier", "method", *MEANS, "nogueira", "tables", "failed"]
        overall = self.overall()[shown[0 if self.table["noise"].any() else 1 :]]
        text = overall.to_string(index=False, na_rep="", float_format="{:.4g}".format)
        return f"{text}\n{TUNINGS[self.tuning]}" if self.is_tuned else text

    @property
    def is_tuned(self) -> bool:
        """Whether any method has more than one setting."""
        return bool(self._cells["variant"].any())

    @property
    def failures(self) -> pd.DataFrame:
        """The rows of `table` that have an error."""
        return self.table[self.table["error"].notna()]

    def summary(self, tuning: str | None = None, reference: str | None = None) -> pd.DataFrame:
        """One row per dataset, method, noise and classifier, over the cells that ran.

        `folds` counts the folds behind the row, and `failed` the cells with an error.
        """
        key = self._tuning(tuning), self._method(reference)
        if key not in self._summaries:
            columns = {dataset: np.array(list(names)) for dataset, names in self.names.items()}
            self._summaries[key] = summarise(self._cells, key[0], columns, key[1]).assign(tuning=key[0])
        return self._summaries[key].copy()

    def overall(self, tuning: str | None = None, reference: str | None = None) -> pd.DataFrame:
        """The summary's means over tables; those of ratios are geometric.

        A table on which one method has no result is left out for all, so that the means compare.
        """
        lines = self.summary(tuning, reference)
        by = ["noise", "classifier", "method"]
        shared = []
        for _, part in lines.groupby(by[:2]):
            complete = _complete(part.pivot(index="dataset", columns="method", values="accuracy"))
            shared.append(part[part["dataset"].isin(complete.index) & part["accuracy"].notna()])
        kept = pd.concat(shared)
        ratios = [f"{name}_ratio" for name in MEANS]
        kept[ratios] = np.log(kept[ratios].where(kept[ratios] > 0))
        order = pd.MultiIndex.from_product([lines[name].unique() for name in by], names=by)
        # The mean of several intervals is no interval.
        stabilities = [name for name in STABILITIES if name in METRICS]
        means = kept.groupby(by)[[*MEANS, *ratios, *stabilities]].mean().reindex(order)
        means[ratios] = np.exp(means[ratios])
        means["tables"] = kept.groupby(by).size().reindex(order, fill_value=0)
        means["failed"] = lines.groupby(by)["failed"].sum()
        return means.assign(tuning=self._tuning(tuning)).reset_index()

    def scores(self, metric: str = "accuracy", **where: Any) -> pd.DataFrame:
        """Tables by methods. There is a gap where any of the lines averaged has no result."""
        lines = _pick(self.summary(where.pop("tuning", None)), where)
        return self._by_method(lines, "dataset", metric, METRICS)

    def pairwise(self, metric: str = "accuracy", reference: str | None = None, **where: Any) -> pd.DataFrame:
        """The reference's wins, ties and losses against each other method over the tables, with p-values."""
        scores, reference = self._merits(metric, where), self._method(reference)
        rivals = [method for method in scores if method != reference] if reference in scores else []
        pairs = {method: scores[[reference, method]].dropna().to_numpy() for method in rivals}
        rows = [(reference, method, *duel(*pair.T)) for method, pair in pairs.items() if len(pair)]
        return pd.DataFrame(rows, columns=["reference", "method", *Duel._fields])

    def friedman(self, metric: str = "accuracy", alpha: float = 0.05, **where: Any) -> Friedman:
        """Friedman's and Nemenyi's tests, over the tables on which all methods have a result."""
        return friedman(_complete(self._merits(metric, where)), alpha)

    def curve(self, x: str = "radius", metric: str = "accuracy", **where: Any) -> pd.DataFrame:
        """Values of `x` by methods: means over the tables, with a gap where one of them has no result."""
        if x not in self.axes:
            raise ValueError(f"x must be something that the study varies ({', '.join(self.axes)}), not {x!r}")
        tuning = where.pop("tuning", None)
        lines = _pick(self.summary(tuning) if x == "noise" else self.table, where)
        if x != "noise":
            means = lines.assign(**{metric: lines[_known(metric, MEANS)].where(lines["accuracy"].notna())})
            lines = (
                means.groupby(["dataset", "method", x], sort=False, dropna=False)[metric].mean().reset_index()
            )
            level = (
                lines[lines[x].isna()].drop(columns=x).merge(lines[[x]].dropna().drop_duplicates(), "cross")
            )
            lines = pd.concat([lines[lines[x].notna()], level])
        means = self._by_method(lines, x, metric, METRICS)
        return means.sort_index() if means.index.dtype.kind in "fiu" else means.rename(index=str)

    def frequencies(self, dataset: str, **where: Any) -> pd.DataFrame:
        """Methods by features: the share of a method's subsets that hold each feature."""
        tuning = self._tuning(where.pop("tuning", None))
        kept = kept_cells(_pick(self._cells, {"dataset": dataset, **where}), tuning)
        names = self.names[dataset]
        shares = {
            method: subsets.explode().value_counts() / len(subsets)
            for method, subsets in kept.dropna(subset="features").groupby("method", sort=False)["features"]
            if method != BASELINE
        }
        return pd.DataFrame(shares, index=list(names)).fillna(0).rename(index=names).T

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that holds its own plots."""
        from reducts.study.report import write_report

        write_report(self, path)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `report.html`, `results.csv`, and the other tables as CSV and LaTeX."""
        from reducts.study.report import write_folder

        write_folder(self, folder)

    def _by_method(self, lines: pd.DataFrame, index: str, metric: str, known: list[str]) -> pd.DataFrame:
        groups = lines.groupby([index, "method"], sort=False)[_known(metric, known)]
        means = groups.mean().where(groups.count() == groups.size()).unstack()
        # The baseline does not select, so it has no time or stability to compare.
        methods = self.methods if metric in ("accuracy", "size") else self.methods[:-1]
        return means.reindex(index=lines[index].unique(), columns=[name for name in methods if name in means])

    def _merits(self, metric: str, where: dict[str, Any]) -> pd.DataFrame:
        scores = self.scores(metric, **where)
        return -scores if metric in ("size", "seconds") else scores

    def _method(self, reference: str | None) -> str:
        return self.reference if reference is None else _known(reference, self.methods)

    def _tuning(self, tuning: str | None) -> str:
        if tuning == "training" != self.tuning and self.is_tuned:
            raise ValueError("this study did not validate its settings; run it with tuning='training'")
        return self.tuning if tuning is None else _known(tuning, list(TUNINGS))


def _complete(scores: pd.DataFrame) -> pd.DataFrame:
    """The methods that have any result, on the tables where they all have one."""
    return scores.dropna(axis="columns", how="all").dropna()


def _known(value: Any, choices: list[Any]) -> Any:
    if value not in choices:
        raise ValueError(f"{value!r} is not one of {', '.join(map(repr, choices))}")
    return value


def _pick(frame: pd.DataFrame, where: dict[str, Any]) -> pd.DataFrame:
    """The rows with these values; a method that lacks an option matches any value of it."""
    for column, value in where.items():
        values = frame[_known(column, list(frame))]
        frame = frame[(values == _known(value, values.dropna().unique().tolist())) | values.isna()]
    return frame
