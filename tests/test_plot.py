import io

import numpy as np
import pytest
import reducts
from matplotlib.figure import Figure
from reducts import plot
from reducts.study import compare
from sklearn.datasets import load_iris, load_wine

X, y = load_wine(return_X_y=True, as_frame=True)


@pytest.fixture(scope="module")
def study():
    tables = {"wine": (X, y), "half": (X[::2], y[::2]), "iris": load_iris(return_X_y=True)}
    return compare(
        tables, {"_fgs": "fgs", "knn": "knn"}, [0.1, 0.2], noise=[0, 0.2], folds=2, classifiers="knn"
    )


def drawn(figure):
    figure.savefig(io.BytesIO(), format="svg")
    return figure.axes[0]


def words(labels):
    return [label.get_text().strip() for label in labels]


def test_path_names_every_step_as_plain_text():
    result = reducts.reduce(X.add_prefix("$\\$"), y, method="bgs")
    ax = drawn(plot.path(result))
    assert list(ax.lines[0].get_ydata()) == [step.value for step in result.steps]
    assert words(ax.get_xticklabels())[0] == r"- \$\\$" + X.columns[result.steps[0].feature]


def test_isotonic_fit_draws_on_given_axes():
    result, ax = reducts.reduce(X, y, method="irffr"), Figure().add_subplot()
    assert drawn(plot.isotonic_fit(result, ax)) is ax
    _, fitted, picked = ax.lines
    assert np.array_equal(fitted.get_ydata(), result.fit.fitted)
    assert set(result.fit.order[picked.get_xdata()]) == set(result.features)
    assert len(ax.patches) == (len(result.groups) + 1) // 2
    with pytest.raises(ValueError, match="only irffr"):
        plot.isotonic_fit(reducts.reduce(X, y, method="fgs"))


def test_curves(study):
    ax = drawn(plot.curve(study, "radius", "size", dataset="wine", noise=0))
    cells = study.table.query("dataset == 'wine' and noise == 0 and method == '_fgs'")
    assert list(ax.lines[0].get_ydata()) == cells.groupby("radius")["size"].mean().tolist()
    assert list(ax.lines[2].get_ydata()) == [13, 13]
    assert words(ax.get_legend().get_texts()) == ["_fgs", "knn", "all"]
    by_noise = drawn(plot.curve(study, "noise")).lines[1].get_ydata()
    assert list(by_noise) == pytest.approx(study.overall().query("method == 'knn'")["accuracy"].tolist())
    with pytest.raises(ValueError, match="radius, noise"):
        plot.curve(study, "theta")
    with pytest.raises(ValueError, match="'wine'"):
        plot.curve(study, dataset="whine")


def test_radar_closes_each_outline(study):
    ax = drawn(plot.radar(study))
    assert words(ax.get_xticklabels()) == ["wine", "half", "iris"]
    assert list(ax.lines[0].get_ydata()) == study.scores()["_fgs"].iloc[[0, 1, 2, 0]].tolist()


def test_critical_difference_joins_close_ranks(study):
    ranks = study.friedman("size").ranks
    assert ranks.idxmax() == "all"
    ax = drawn(plot.critical_difference(study, "size"))
    assert [list(line.get_xdata()) for line in ax.lines[:-3]] == [[ranks.min(), ranks.max()]]
    assert f"all ({ranks['all']:.2f})" in words(ax.texts)
    assert len(plot.critical_difference(study, "size", alpha=0.999).axes[0].lines) < 4


def test_frequency_shows_the_most_selected(study):
    ax = drawn(plot.frequency(study, "wine", most=4))
    assert words(ax.get_xticklabels()) == study.frequencies("wine").sum().nlargest(4).index.tolist()
    assert words(ax.get_yticklabels()) == ["_fgs", "knn"]
