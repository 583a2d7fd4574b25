from typing import ClassVar

import numpy as np
import pandas as pd
import polars as pl
import pytest
import reducts
from reducts._catalogue import METHODS
from reducts.sklearn import IntervalKNN, IntervalPNN, RoughSelector
from reducts.study import PAPERS, HalfSplit, compare, stability
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import KFold, PredefinedSplit, ShuffleSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

X, y = load_wine(return_X_y=True)
WINE = {"wine": (X, y)}
QUICK = {"classifiers": "knn", "folds": 3, "classification_stability": False}


class Spy(ClassifierMixin, BaseEstimator):
    seen: ClassVar[list] = []

    def fit(self, X, y):
        self.training_ = X, y
        return self

    def predict(self, X):
        self.seen.append((*self.training_, X))
        return np.full(len(X), self.training_[1][0])


@pytest.fixture
def seen():
    Spy.seen.clear()
    return Spy.seen


def rows(frame, method):
    return frame[frame["method"] == method]


def test_one_row_per_cell_and_a_method_without_a_radius_runs_once():
    study = compare(WINE, ["fgs", "knn", "fgs:measure=fuzzy"], radii=[0.1, 0.2], noise=[0, 0.2], folds=3)
    table = study.table
    assert not table.duplicated(["dataset", "method", "radius", "noise", "fold", "classifier"]).any()
    assert table["method"].value_counts().to_dict() == {
        "fgs": 36,
        "knn": 18,
        "fgs:measure=fuzzy": 18,
        "all": 18,
    }
    assert rows(table, "knn")["radius"].isna().all()
    assert (table["size"] == table["features"].map(len)).all()
    assert (rows(table, "all")["size"] == 13).all()
    assert study.failures.empty
    assert study.summary()["classification_stability"].between(0.5, 1).all()


def test_cells_equal_a_pipeline_written_by_hand():
    folds = KFold(3, shuffle=True, random_state=1)
    steps = {"all": None, "rough": RoughSelector("fgs", radius=0.2), "best": SelectKBest(k=3), "pca": PCA(2)}
    methods = {name: step for name, step in steps.items() if step is not None}
    table = compare(WINE, methods, folds=folds, classifiers=["knn", GaussianNB()]).table
    for name, step in steps.items():
        for label, model in {"knn": KNeighborsClassifier(), "GaussianNB()": GaussianNB()}.items():
            expected = cross_val_score(make_pipeline(MinMaxScaler(), step, model), X, y, cv=folds)
            assert (
                rows(table, name).groupby("classifier").get_group(label)["accuracy"].tolist()
                == expected.tolist()
            )
    train, _ = next(folds.split(X))
    first = reducts.reduce(X[train], y[train], method="fgs", radius=0.2)
    assert table["features"][0] == tuple(first.features)
    assert rows(table, "pca")["features"].isna().all()
    assert (rows(table, "pca")["size"] == 2).all()


def test_grid_reaches_the_methods_that_take_it():
    grid = {"theta": [0.7, 0.9], "delta": np.array([0.05, 0.15]), "k": [2, 4]}
    methods = {"fric": "fric", "fixed": ("fric", {"theta": 0.8}), "dep": "dep", "best": SelectKBest()}
    table = compare(WINE, methods, grid=grid, **QUICK).table
    assert (table["method"].value_counts() // 3).to_dict() == dict(fric=4, fixed=2, dep=2, best=2, all=1)
    assert (rows(table, "best")["size"] == rows(table, "best")["k"]).all()
    assert rows(table, "fric").groupby("delta")["size"].mean().diff().iloc[-1] < 0


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("shape", [(120, 10), (60, 400)])
def test_shuffled_labels_give_chance(shape):
    rng = np.random.default_rng(0)
    labels = np.arange(shape[0]) % 2
    tables = {f"t{i}": (rng.normal(size=shape), rng.permutation(labels)) for i in range(720 // shape[0])}
    slow = {"exact", "sa", "nfefr", "bgs"} if shape[1] > shape[0] else set()
    methods = [*(name for name in METHODS if name not in slow), "pca", SelectKBest(k=5)]
    study = compare(tables, methods, radii=[0.05, 0.1], **QUICK)
    # Three standard errors of 720 predictions, with room for the dependence between folds.
    assert study.overall()["accuracy"].between(0.43, 0.57).all()


def test_only_the_optimistic_choice_profits_from_many_radii():
    rng = np.random.default_rng(0)
    tables = {f"t{i}": (rng.normal(size=(60, 40)), rng.permutation(np.arange(60) % 2)) for i in range(8)}
    study = compare(tables, "fgs", radii=np.linspace(0.02, 0.4, 12), **QUICK)
    assert study.overall()["accuracy"][0] == pytest.approx(0.5, abs=0.05)
    assert study.overall("optimistic")["accuracy"][0] > 0.57


def test_test_rows_change_nothing_but_the_accuracy():
    folds = PredefinedSplit(np.where(np.arange(len(y)) % 4, -1, 0))
    other_X, other_y = X.copy(), y.copy()
    other_X[::4], other_y[::4] = X[::4] * 1000, y[::4][::-1]
    options = {"radii": [0.1, 0.2, 0.3], "noise": 0.1, "noise_on": "both", "classifiers": ["svm", "pnn"]}
    first, second = (
        compare({"wine": pair}, ["fgs", "fric", "pca", SelectKBest(k=3)], folds=folds, **options)
        for pair in [(X, y), (other_X, other_y)]
    )
    unchanged = ["features", "size", "validation"]
    assert first.table[unchanged].equals(second.table[unchanged])
    assert first.frequencies("wine").equals(second.frequencies("wine"))
    assert not first.table["accuracy"].equals(second.table["accuracy"])


@pytest.mark.parametrize("noise_on", ["labels", "features", "both"])
def test_noise_disturbs_that_share_of_the_training_rows(seen, noise_on):
    values = np.random.default_rng(0).random((200, 3))
    values[:100:2], values[1:100:2] = 0, 1  # The range, and so the scaling, survives the noise.
    options = QUICK | {"folds": PredefinedSplit([-1] * 180 + [0] * 20), "classifiers": Spy()}
    compare({"t": (values, np.arange(200) % 3)}, "all", noise=[0, 0.3], noise_on=noise_on, **options)
    (train, labels, test), (noisy_train, noisy_labels, noisy_test) = seen
    assert (labels != noisy_labels).sum() == (0 if noise_on == "features" else 54)
    changed = (train != noisy_train).sum(axis=0)
    assert (changed == 0).all() if noise_on == "labels" else ((changed > 35) & (changed <= 54)).all()
    assert np.array_equal(test, noisy_test)


def test_gaps_and_levels_are_learnt_from_training_rows(seen):
    frame = pd.DataFrame({"size": [1, 2, np.nan, 9, np.nan, 17], "kind": ["a", "b", "a", None, "c", "b"]})
    options = QUICK | {"folds": PredefinedSplit([-1, -1, -1, -1, 0, 0]), "classifiers": Spy()}
    compare({"t": (frame, [0, 1] * 3)}, "all", **options)
    assert seen[0][2] == pytest.approx(np.array([[1 / 8, 0, 0], [2, 0, 0.5**0.5]]))


def test_equal_subsets_are_classified_once(seen):
    study = compare(WINE, ["fgs", "paar"], **QUICK | {"classifiers": Spy()})
    assert (len(study.table), len(seen)) == (9, 6)


def test_mixed_columns_and_identifiers():
    frame = pd.DataFrame(X[:, :4], columns=[*"abcd"]).assign(
        row=np.arange(len(y)),
        colour=np.where(X[:, 9] > 4, "dark", "pale"),
        span=pd.arrays.IntervalArray.from_arrays(X[:, 6], X[:, 6] + 1),
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(X[:, 12], "D"),
        grape=np.array(["x", "y", "z"])[y],
    )
    frame.loc[::9, ["a", "colour", "span", "day"]] = None
    methods = {"fgs": "fgs", "named": ("fgs", {"include": "d"}), "best": SelectKBest(k=4), "pca": "pca"}
    folds = KFold(3, shuffle=True, random_state=0)
    with pytest.warns(UserWarning, match="row") as caught:
        study = compare({"t": (frame, "grape")}, methods, folds=folds, classifiers=["knn", "pnn"])
    assert len(caught) == 1
    assert study.failures.empty
    assert study.scores(classifier="knn").min(axis=None) > 0.75
    expected = cross_val_score(IntervalPNN(), frame.drop(columns=["row", "grape"]), y, cv=folds)
    assert rows(study.table, "all").query("classifier == 'pnn'")["accuracy"].tolist() == expected.tolist()
    assert set(rows(study.table, "all")["features"]) == {(0, 1, 2, 3, 5, 6, 7)}
    assert study.frequencies("t")["row"].max() == 0
    assert study.frequencies("t").loc["named", "d"] == 1


def test_containers_agree():
    frame = pd.DataFrame(X).add_prefix("f")
    tables = {"array": (X, y), "pandas": (frame, pd.Series(y)), "polars": (pl.from_pandas(frame), y.tolist())}
    table = compare(tables, "fgs", **QUICK).table
    assert table.groupby(["method", "fold"])[["accuracy", "features"]].nunique().max().max() == 1


def test_interval_tables_reach_interval_classifiers_whole():
    spans, folds = reducts.to_intervals(X), KFold(3, shuffle=True, random_state=0)
    table = compare({"t": (spans, y)}, "fric", folds=folds, classifiers=["interval_knn", "cart"]).table
    expected = [IntervalKNN().fit(spans[a], y[a]).score(spans[b], y[b]) for a, b in folds.split(X)]
    assert rows(table, "all").query("classifier != 'cart'")["accuracy"].tolist() == expected
    assert table["error"].isna().all()


def test_summary_follows_the_tuning():
    study = compare(WINE, ["fgs", "irffr"], radii=[0.05, 0.15, 0.3], reference="irffr", **QUICK)
    cells = rows(study.table, "fgs")
    chosen = cells.sort_values(["validation", "size"], ascending=[False, True]).drop_duplicates("fold")
    line, reference = study.summary().iloc[0], study.summary().iloc[1]
    assert line["accuracy"] == pytest.approx(chosen["accuracy"].mean())
    assert line["nogueira"] == pytest.approx(stability(chosen["features"], 13))
    assert line["akashata"] == pytest.approx(stability(chosen["features"], 13, "akashata"))
    for name in ("accuracy", "size", "seconds"):
        assert line[f"{name}_ratio"] == pytest.approx(line[name] / reference[name])
    by_radius = cells.groupby("radius")
    assert study.summary("optimistic")["accuracy"][0] == pytest.approx(by_radius["accuracy"].mean().max())
    assert study.summary("mean")["accuracy"][0] == pytest.approx(cells["accuracy"].mean())
    each = [stability(subsets, 13) for _, subsets in by_radius["features"]]
    assert study.summary("mean")["nogueira"][0] == pytest.approx(np.mean(each))
    with pytest.raises(ValueError, match="did not validate"):
        compare(WINE, "fgs", radii=[0.1, 0.2], tuning="mean", **QUICK).summary("training")


def test_failures_are_recorded_and_never_averaged():
    tables = WINE | {"iris": load_iris(return_X_y=True)}
    study = compare(tables, {"fgs": "fgs", "five": PCA(5)}, radii=[0.1, 50], tuning="mean", **QUICK)
    failed = study.failures
    assert failed["accuracy"].isna().all()
    assert (rows(failed, "fgs")["radius"] == 50).all()
    assert rows(failed, "five")["error"].str.contains("n_components=5").all()
    summary = study.summary().set_index(["dataset", "method"])
    ran = study.table.query("dataset == 'wine' and radius == 0.1")
    assert summary.loc[("wine", "fgs"), "accuracy"] == pytest.approx(ran["accuracy"].mean())
    assert summary["failed"].tolist() == [3, 0, 0, 3, 3, 0]
    assert np.isnan(summary.loc[("iris", "five"), "accuracy"])
    assert study.overall()["tables"].tolist() == [1, 1, 1]
    assert study.overall()["accuracy"].tolist() == pytest.approx(summary.loc["wine", "accuracy"].tolist())
    assert study.pairwise()[["wins", "ties", "losses"]].sum(axis=1).tolist() == [1, 2]


def test_a_seed_fixes_unseeded_splitters_and_estimators():
    def accuracies(seed):
        options = {"folds": ShuffleSplit(3), "classifiers": "cart", "noise": 0.3, "random_state": seed}
        return compare(WINE, "agar", **options).table["accuracy"].tolist()

    assert accuracies(1) == accuracies(1) != accuracies(2)


def test_half_split_tests_every_fold_on_the_same_half():
    splits = list(HalfSplit(4, random_state=0).split(X, y))
    test = splits[0][1]
    assert all(np.array_equal(test, other) for _, other in splits)
    uses = np.bincount(np.concatenate([train for train, _ in splits]), minlength=len(y))
    assert (len(test), set(uses[test]), set(np.delete(uses, test))) == (89, {0}, {3})


@pytest.mark.parametrize("name", PAPERS)
def test_each_papers_protocol_runs(name):
    options = PAPERS[name].options(folds=2) | {"radii": 0.1}
    if "grid" in options:
        options["grid"] = {option: values[::25] for option, values in options["grid"].items()}
    study = compare({"iris": load_iris(return_X_y=True)}, **options)
    assert study.reference == name
    assert study.summary()["accuracy"].min() > 0.4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tables": (X, y)}, "must be a dict"),
        ({"tables": {"t": X}}, "'t' must be a pair"),
        ({"tables": {"t": (X, y[1:])}}, "table 't'"),
        ({"tables": {"t": (X, X[:, 0])}}, "table 't'.* classes"),
        ({"methods": []}, "methods is empty"),
        ({"methods": ["fsg"]}, "fsg"),
        ({"methods": ["fgs", "fgs"]}, "twice"),
        ({"methods": ["fgs:theta=1"]}, "no option 'theta'"),
        ({"methods": ["fgs:entropy"]}, "OPTION=VALUE"),
        ({"methods": [GaussianNB()]}, "transform"),
        ({"methods": {"all": "fgs"}}, "baseline"),
        ({"classifiers": ["forest"]}, "forest"),
        ({"grid": {"thetta": [1]}}, "thetta"),
        ({"radii": []}, "radii is empty"),
        ({"radii": [-1]}, "radii"),
        ({"radii": range(10**6)}, "limit"),
        ({"noise": [10]}, "noise"),
        ({"folds": 1}, "folds"),
        ({"folds": "five"}, "folds"),
        ({"tuning": "best"}, "optimistic"),
        ({"reference": "knn"}, "reference"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(**{"tables": WINE, "methods": "fgs"} | change)
