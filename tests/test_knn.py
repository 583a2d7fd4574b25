"""The default method is judged by what it finds."""

import numpy as np
import pandas as pd
import pytest
import reducts
from public import load
from reducts.sklearn import RoughSelector
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

seeds = pytest.mark.parametrize("seed", range(5))


def planted(seed, rows=600, share=0.5):
    """Three of thirty columns decide the class, up to a little noise."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 30))
    signal = X[:, [4, 11, 23]].sum(1) + 0.3 * random.normal(size=rows)
    return random, X, signal > np.quantile(signal, 1 - share)


def assert_found(reduct, wanted=(4, 11, 23)):
    assert set(reduct.features[: len(wanted)]) == set(wanted)
    assert len(reduct.features) <= len(wanted) + 2
    assert reduct.predictive


@seeds
@pytest.mark.parametrize("kind", ["bits", "uniform", "text"])
def test_xor_among_noise(seed, kind):
    X = np.random.default_rng(seed).random((1000, 52))
    y = (X[:, 7] > 0.5) ^ (X[:, 40] > 0.5)
    table = {"bits": (X > 0.5) * 1, "uniform": X, "text": np.where(X > 0.5, "on", "off")}[kind]
    assert_found(reducts.reduce(table, y), (7, 40))


@seeds
def test_xor_of_categories_with_four_levels(seed):
    levels = np.random.default_rng(seed).integers(4, size=(1000, 52))
    y = (levels[:, 7] + levels[:, 40]) % 2
    assert_found(reducts.reduce(pd.DataFrame(levels).astype("category"), y), (7, 40))


@seeds
def test_a_rare_class(seed):
    assert_found(reducts.reduce(*planted(seed, 2000, share=0.03)[1:]))


@pytest.mark.parametrize(("rows", "rare"), [(600, 20), (20_000, 30)])
def test_a_few_rare_rows_that_meet_by_luck_do_not_decide(rows, rare):
    found = []
    for seed in range(5):
        X, y = np.random.default_rng(seed).normal(size=(rows, 50)), np.arange(rows) < rare
        X[y, :8] += 3 / np.sqrt(rare)
        found.append(np.sum(reducts.reduce(X, y, n_features_to_select=8).features < 8))
    assert np.mean(found) >= 5.5


@seeds
@pytest.mark.parametrize("fault", ["outlier", "tails", "gaps"])
def test_dirty_columns(seed, fault):
    random, X, y = planted(seed)
    if fault == "outlier":
        X[0, 4] = 1e9
    elif fault == "tails":
        X = np.sinh(4 * X)
    else:
        X[random.random(X.shape) < 0.2] = np.nan
    assert_found(reducts.reduce(X, y))


@seeds
def test_copies_of_a_column(seed):
    _, X, y = planted(seed)
    reduct = reducts.reduce(np.c_[X, np.outer(X[:, 4], [1, 1, -2, 3, 10])], y, n_features_to_select=5)
    originals = [4 if column >= 30 else column for column in reduct.features]
    assert set(originals[:3]) == {4, 11, 23}
    assert len(set(originals)) == 5


@seeds
@pytest.mark.parametrize("shape", [(300, 20), (60, 1000), (5000, 10)])
def test_it_says_when_nothing_predicts(seed, shape):
    random = np.random.default_rng(seed)
    with pytest.warns(reducts.ReductsWarning, match="no feature predicts"):
        reduct = reducts.reduce(random.normal(size=shape), random.integers(2, size=shape[0]))
    assert (reduct.predictive, len(reduct.features)) == (False, 1)


@seeds
def test_other_targets_and_columns(seed):
    random, X, _ = planted(seed)
    assert_found(reducts.reduce(X, X[:, 4] ** 2 + 2 * np.sin(X[:, 11]) + X[:, 23]))
    assert_found(reducts.reduce(X, X[:, [4, 11, 23]] > 0))
    frame = pd.DataFrame(X).rename(columns=str)
    frame["4"] = random.choice(list("abcdef"), len(X))
    frame["11"] = pd.arrays.IntervalArray.from_arrays(X[:, 11] - 1, X[:, 11] + 1)
    assert_found(reducts.reduce(frame, frame["4"].isin(["a", "d"]).to_numpy() + (X[:, 11] > 0) * 2), (4, 11))


def test_madelon(shared):
    train, test, labels, truth = train_test_split(*load(shared, "madelon"), random_state=0)
    model = make_pipeline(RoughSelector(), StandardScaler(), KNeighborsClassifier(5)).fit(train, labels)
    assert model.score(test, truth) >= 0.85


@seeds
def test_a_wide_table_brings_no_crowd_of_lucky_columns(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(100, 2000))
    reduct = reducts.reduce(X, X[:, 5] + 0.5 * random.normal(size=100) > 0)
    assert reduct.features[0] == 5
    assert len(reduct.features) <= 6


@seeds
def test_a_wide_table_keeps_many_weak_columns_and_little_else(seed):
    X, y = np.random.default_rng(seed).normal(size=(60, 2000)), np.arange(60) % 2
    X[:, :40] += 1.2 * y[:, None]
    features = reducts.reduce(X, y).features
    assert np.sum(features < 40) >= 25
    assert np.sum(features >= 40) <= 6


@seeds
def test_a_column_that_only_cancels_the_noise_of_another(seed):
    X, y = np.random.default_rng(seed).normal(size=(80, 100)), np.arange(80) % 2
    X[:, 0] = X[:, 1] + 0.3 * X[:, 0] + 1.4 * y
    assert set(reducts.reduce(X, y, n_features_to_select=2).features) == {0, 1}


@seeds
@pytest.mark.parametrize("kind", ["lines", "bowls", "levels", "real"])
def test_effects_too_weak_for_neighbours(seed, kind):
    random, wanted = np.random.default_rng(seed), [2, 5, 9, 13, 17]
    X, levels = random.normal(size=(30_000, 20)), random.integers(9, size=(30_000, 20))
    effects = {"bowls": (X**2 - 1) * 0.8, "levels": np.array([1, -1, 0, 2, -1, 0, -2, 1, 0])[levels]}
    y = 0.1 * effects.get(kind, X)[:, wanted].sum(1) + random.logistic(size=len(X))
    table = pd.DataFrame(levels).astype("category") if kind == "levels" else X
    assert_found(reducts.reduce(table, y if kind == "real" else y > 0), wanted)


@seeds
def test_a_faint_effect_is_kept_only_once(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(30_000, 20))
    y = 0.2 * X[:, 0] + 0.1 * X[:, 1] + random.logistic(size=len(X)) > 0
    X[:, 10:] = X[:, [0]] + 0.5 * X[:, 10:]
    assert_found(reducts.reduce(X, y), (0, 1))


def test_every_column_of_a_tall_table_can_matter_only_with_the_others():
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    y = X[:, 0] * (X[:, 1] + X[:, 2]) + 0.5 * X[:, 0] > 0
    assert_found(reducts.reduce(X, y), (0, 1, 2))


@seeds
@pytest.mark.parametrize("levels", [3, 40, 500])
def test_categories_do_not_predict_a_rare_class_by_luck(seed, levels):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.zipf(1.3, size=(6000, 12)) % levels).astype("category")
    with pytest.warns(reducts.ReductsWarning, match="no feature predicts"):
        assert not reducts.reduce(X, random.random(len(X)) < 0.02).predictive


@pytest.mark.filterwarnings("ignore:no feature predicts")
def test_sparse_columns_seldom_predict_a_rare_class_by_luck():
    random, y = np.random.default_rng(0), np.arange(500) % 25 == 0
    tables = random.exponential(size=(60, 500, 24)) * (random.random((60, 500, 24)) < 0.04)
    assert sum(reducts.reduce(X, y).predictive for X in tables) <= 3


def test_categories_that_share_their_commonest_level_are_not_copies():
    y = np.random.default_rng(0).choice(5, size=600, p=[0.4, 0.15, 0.15, 0.15, 0.15])
    garage = {
        "type": ["none", "built in", "built in", "apart", "apart"],
        "doors": ["none", "a", "b", "a", "b"],
    }
    X = pd.DataFrame({name: np.array(levels)[y] for name, levels in garage.items()})
    assert_found(reducts.reduce(X, y), (0, 1))


def test_hundreds_of_classes_need_all_their_columns():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(6000, 30)), random.integers(400, size=6000)
    X[:, :10] += 0.7 * random.normal(size=(400, 10))[y]
    assert_found(reducts.reduce(X, y), range(10))


def test_noisy_copies_of_a_strong_column_bring_no_crowd():
    random = np.random.default_rng(0)
    X = random.normal(size=(20_000, 150))
    y = X[:, 0] + 1.3 * random.normal(size=len(X))
    X[:, 1:50] = X[:, [0]] + 0.15 * X[:, 1:50]
    features = reducts.reduce(X, y).features
    assert len(features) <= 3
    assert np.all(features < 50)
