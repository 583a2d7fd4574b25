"""Plots of a reduct and of a study. Each draws on `ax` if given, and returns its matplotlib figure."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from reducts import Reduct
from reducts._extras import needs_extra

with needs_extra("study"):
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

if TYPE_CHECKING:
    from reducts.study import Study

__all__ = ["critical_difference", "curve", "frequency", "isotonic_fit", "path", "radar"]

_LONGEST_NAME, _MOST_NAMES = 36, 40


def path(result: Reduct, ax: Axes | None = None) -> Figure:
    """The measure after each feature that a search added or dropped, against its value on all features."""
    steps = [step for step in result.steps if step.value is not None]
    if not steps:
        raise ValueError(f"this {result.method} result has no measured steps to plot")
    ax = _axes(ax, max(5, 0.25 * min(len(steps), _MOST_NAMES)), 4)
    ax.plot(np.array([step.value for step in steps]), marker="o")
    if result.full_value is not None:
        ax.axhline(result.full_value, color="black", linestyle="--", linewidth=1, label="all features")
        ax.legend(frameon=False)
    names = [
        f"{'+' if step.action == 'add' else '-'} {_text(result.name_of(step.feature))}" for step in steps
    ]
    every = math.ceil(len(steps) / _MOST_NAMES)
    ax.set_xticks(
        range(0, len(steps), every), names[::every], rotation=45, ha="right", rotation_mode="anchor"
    )
    ax.set(ylabel=result.measure, title=result.method)
    return _figure(ax)


def isotonic_fit(result: Reduct, ax: Axes | None = None) -> Figure:
    """IRFFR's view of the features: their entropies, the isotonic fit, its groups and the picks."""
    if (fit := result.fit) is None:
        raise ValueError(f"only irffr has an isotonic fit; this result is from {result.method}")
    ax = _axes(ax, 7, 3.6)
    place = np.arange(len(fit.order))
    ends = np.append(0, fit.group_ends) - 0.5
    for start, end in zip(ends[::2], ends[1::2], strict=False):
        ax.axvspan(start, end, color="0.92", linewidth=0)
    picked = np.isin(fit.order, result.features)
    ax.plot(place, fit.entropy, ".", color="0.4", label="feature")
    ax.step(place, fit.fitted, where="mid", label="isotonic fit")
    ax.plot(place[picked], fit.entropy[picked], "o", fillstyle="none", color="C3", label="picked")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="features by rising granularity (bands are groups)", ylabel="entropy")
    ax.legend(frameon=False)
    return _figure(ax)


def curve(
    study: "Study", x: str = "radius", metric: str = "accuracy", ax: Axes | None = None, **where: Any
) -> Figure:
    """Accuracy, size or seconds against the radius, the noise or a grid option, one line per method.

    Keywords such as `dataset="wine"` pick rows; the rest is averaged. A method without `x` is a level line.
    """
    means = study.curve(x, metric, **where)
    ax = _axes(ax, 5.6, 3.4)
    lines = [
        ax.plot(means.index, means[method], marker="o", markersize=3, **_style(study, method))[0]
        for method in means
    ]
    ax.set(xlabel=_text(x), ylabel=metric, yscale="log" if metric == "seconds" else "linear")
    _legend(ax, lines, list(means), loc="upper left", bbox_to_anchor=(1, 1))
    return _figure(ax)


def radar(study: "Study", metric: str = "accuracy", ax: Axes | None = None, **where: Any) -> Figure:
    """One spoke per table and one outline per method. A given `ax` must be polar."""
    scores = study.scores(metric, **where)
    if ax is None:  # Automatic layout cuts off the names around a circle.
        ax = Figure(figsize=(8.5, 6)).add_axes((0.25, 0.24, 0.5, 0.66), projection="polar")
    angles = np.linspace(0, 2 * np.pi, len(scores) + 1)
    lines = [
        ax.plot(angles, np.resize(scores[method], len(angles)), linewidth=1, **_style(study, method))[0]
        for method in scores
    ]
    ax.set_xticks(angles[:-1], [_text(name) for name in scores.index], fontsize=8)
    for label, side in zip(ax.get_xticklabels(), np.cos(angles), strict=False):
        label.set_horizontalalignment("left" if side > 0.1 else "right" if side < -0.1 else "center")
    ax.tick_params(axis="y", labelsize=7)
    if (least := scores.min(axis=None)) > 0:
        ax.set_ylim(bottom=0.9 * least)
    ax.set_title(metric, pad=12)
    _legend(ax, lines, list(scores), loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=4)
    return _figure(ax)


def critical_difference(
    study: "Study", metric: str = "accuracy", ax: Axes | None = None, alpha: float = 0.05, **where: Any
) -> Figure:
    """The methods' mean ranks. A bar joins those that Nemenyi's test cannot tell apart."""
    test = study.friedman(metric, alpha, **where)
    ranks = test.ranks.sort_values(kind="stable")
    values, count = ranks.to_numpy(), len(ranks)
    reach = np.searchsorted(values, values + test.critical_distance, side="right") - 1
    bars = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    top, left = 0.5 * len(bars) + 1, (count + 1) // 2
    ax = _axes(ax, 7.5, 0.9 + 0.24 * (top + left))
    for depth, (first, last) in enumerate(bars, start=1):
        ax.plot(values[[first, last]], [0.5 * depth] * 2, color="black", linewidth=3, zorder=3)
    for place, (method, rank) in enumerate(ranks.items()):
        edge, row, side = (0.8, place, "right") if place < left else (count + 0.2, count - 1 - place, "left")
        ax.plot([rank, rank, edge], [0, top + row, top + row], linewidth=1, **_style(study, method))
        label, gap = f"{_text(method)} ({rank:.2f})", (4 if side == "left" else -4, 0)
        ax.annotate(label, (edge, top + row), gap, textcoords="offset points", ha=side, va="center")
    ax.set(xlim=(0.8, count + 0.2), ylim=(top + left - 0.5, 0), xticks=range(1, count + 1), yticks=[])
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    ax.set_title(f"mean rank by {metric}; critical distance {test.critical_distance:.2f}", fontsize=10)
    return _figure(ax)


def frequency(study: "Study", dataset: str, ax: Axes | None = None, most: int = 30, **where: Any) -> Figure:
    """How often each method selected each of a table's `most` popular features."""
    shares = study.frequencies(dataset, **where)
    if shares.empty:
        raise ValueError(f"no method selected features of {dataset!r}")
    shares = shares[shares.sum().nlargest(most).index]
    features, methods = ([_text(name) for name in names] for names in (shares.columns, shares.index))
    width = 1.5 + 0.22 * len(features) + 0.09 * max(map(len, methods))
    ax = _axes(ax, width, 0.6 + 0.24 * len(methods) + 0.07 * max(map(len, features)))
    cells = ax.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    ax.set_xticks(np.arange(len(features)) + 0.5, features, rotation=90, fontsize=8)
    ax.set_yticks(np.arange(len(methods)) + 0.5, methods)
    ax.invert_yaxis()
    _figure(ax).colorbar(cells, ax=ax, label="selected", ticks=[0, 0.5, 1], aspect=10)
    return _figure(ax)


def _axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is None:
        ax = Figure(figsize=(width, height), layout="constrained").add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def _figure(ax: Axes) -> Figure:
    return ax.figure.figure  # The first may be a subfigure.


def _legend(ax: Axes, lines: Sequence[Any], names: Sequence[str], **place: Any) -> None:
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [f" {_text(name)}" for name in names]
    ax.legend(lines, labels, frameon=False, fontsize=8, **place)


def _style(study: "Study", method: str) -> dict[str, Any]:
    """A method looks the same in all of a study's plots, and the baseline, which is last, is black."""
    place = study.methods.index(method)
    if place == len(study.methods) - 1:
        return {"color": "black", "linestyle": "--"}
    return {"color": colormaps["tab10"](place % 10), "linestyle": ["-", ":", "-."][place // 10 % 3]}


def _text(name: object) -> str:
    """A name as one short line that matplotlib does not read as mathematics."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) > _LONGEST_NAME:
        text = f"{text[: _LONGEST_NAME // 2]}…{text[-_LONGEST_NAME // 2 :]}"
    return text.replace("$", r"\$")
