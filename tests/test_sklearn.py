import numpy as np
import polars as pl
import pytest
import reducts
from reducts.sklearn import IntervalKNN, IntervalPNN, RoughSelector
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks


@pytest.mark.filterwarnings("ignore::reducts.ReductsWarning")
@parametrize_with_checks([RoughSelector(), IntervalKNN(), IntervalPNN()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_grid_search_in_two_processes(wine):
    pipeline = make_pipeline(RoughSelector("fgs"), DecisionTreeClassifier(random_state=0))
    search = GridSearchCV(
        pipeline, {"roughselector__radius": [0.1, 0.2]}, cv=3, n_jobs=2, error_score="raise"
    )
    assert search.fit(*wine).best_score_ > 0.8


def test_names_and_containers():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X["cellar"] = np.array(["north", "south", "south"])[y]
    selector = RoughSelector("fgs").fit(X, y)
    names = [name for name in X if name in selector.reduct_.names]
    assert "cellar" in names
    assert selector.get_feature_names_out().tolist() == list(selector.transform(X)) == names
    assert selector.set_output(transform="polars").transform(X).columns == names
    assert RoughSelector("fgs").fit_transform(pl.from_pandas(X), y).columns == names
    with pytest.raises(ValueError, match="cellar"):
        selector.transform(X.drop(columns="cellar"))


def test_feature_scores_serve_select_k_best(wine):
    best = SelectKBest(reducts.feature_scores, k=1).fit(*wine).get_support(indices=True)
    assert best.tolist() == reducts.reduce(*wine, "fgs", measure="entropy", max_features=1).features.tolist()


def test_interval_classifiers_match_their_definitions(wine):
    X, y = wine
    train, test = reducts.to_intervals(X[::2]), reducts.to_intervals(X[1::2], reference=X[::2])
    gaps = abs(test.mean(2)[:, None] - train.mean(2))
    distances = np.linalg.norm(np.minimum(1, gaps / np.ptp(train[0], axis=1)), axis=2)
    kernels = np.stack(
        [np.exp(-(distances[:, y[::2] == label] ** 2) / 0.08).mean(1) for label in range(3)], 1
    )
    votes = np.stack([(y[::2][distances.argsort()[:, :3]] == label).mean(1) for label in range(3)], 1)
    for model, expected in [
        (IntervalPNN(0.2), kernels / kernels.sum(1, keepdims=True)),
        (IntervalKNN(), votes),
    ]:
        np.testing.assert_allclose(model.fit(train, y[::2]).predict_proba(test), expected, atol=1e-8)
        np.testing.assert_allclose(model.fit(X[::2], y[::2]).predict_proba(X[1::2]), expected, atol=1e-8)
