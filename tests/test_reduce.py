"""Options, results and errors, as a Python user meets them."""

import inspect
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import reducts
from reducts._catalogue import METHODS, OPTIONS
from reducts.sklearn import RoughSelector

SIZED = [name for name, method in METHODS.items() if "max_features" in method.options]


def chosen(*args, **options):
    return reducts.reduce(*args, **options).features.tolist()


def test_signatures_follow_the_crates_list():
    for function, others in [(reducts.reduce, {"X", "y", "method"}), (RoughSelector, {"method"})]:
        assert set(inspect.signature(function).parameters) - others == set(OPTIONS)
    assert all(name in reducts.reduce.__doc__ for name in OPTIONS)


@pytest.mark.parametrize("method", METHODS)
def test_a_result_survives_json_and_pickle(wine, method):
    reduct = reducts.reduce(*wine, method.upper())
    stored = json.loads(json.dumps(reduct.to_dict(), allow_nan=False))
    for copy in (reducts.Reduct.from_dict(stored), pickle.loads(pickle.dumps(reduct))):
        assert copy.to_dict() == stored
        assert str(copy) == str(reduct)
    assert (reduct.method, reduct.stopped) == (method, "done")
    assert reduct.names == [f"x{column}" for column in reduct.features]
    np.testing.assert_array_equal(reduct.transform(wine[0]), wine[0][:, reduct.mask])
    assert reduct.timing.total == pytest.approx(sum(reduct.timing.phases.values()))
    assert chosen(*wine, method, **reduct.options) == reduct.features.tolist()


def test_steps_replay_to_the_result(wine):
    reduct, features = reducts.reduce(*wine, "dar"), []
    for step in reduct.steps:
        (features.append if step.action == "add" else features.remove)(step.feature)
        assert step.value == pytest.approx(reducts.score(*wine, features))
    assert features == reduct.features.tolist()


@pytest.mark.parametrize("method", SIZED)
def test_sizes(wine, method):
    for size in (1, 3, 12):
        assert len(set(chosen(*wine, method, n_features_to_select=size))) == size
    cut = reducts.reduce(*wine, method, max_features=2, include=[4])
    assert (len(cut.features), cut.features[0], cut.stopped) == (2, 4, "max_features")


@pytest.mark.parametrize("method", METHODS)
def test_include_and_exclude(wine, method):
    reduct = reducts.reduce(*wine, method, include=["x2", 7], exclude=[12, 6])
    assert {2, 7} <= set(reduct.features)
    assert not {6, 12} & set(reduct.features)
    assert reduct.ignored == {"x6": "excluded", "x12": "excluded"}


@pytest.mark.parametrize("method", METHODS)
def test_no_time_gives_the_included_features(wine, method):
    reduct = reducts.reduce(*wine, method, timeout=0, include=[3])
    assert (reduct.stopped, reduct.features.tolist()) == ("timeout", [3])


def test_aliases(wine):
    for alias, name in [("FGSAR", "fgs"), ("paar", "fgs"), ("dbsar", "dar"), ("ag", "agar")]:
        assert chosen(*wine, alias) == chosen(*wine, name)
    assert chosen(*wine, "si") == chosen(*wine, "fgs", measure="self_information")


def test_interval_baselines_are_fgs_on_converted_numbers(wine):
    X, y = wine
    for method, measure in [("dep", "quality"), ("coen", "shannon"), ("dai", "dai")]:
        expected = chosen(reducts.to_intervals(X), y, "fgs", measure=measure, metric="chebyshev", radius=0.2)
        assert chosen(X, y, method) == expected


def test_scales(wine):
    from scipy.stats import rankdata

    X, y = wine
    assert chosen(X, y, "fgs", scale="rank") == chosen(rankdata(X, axis=0), y, "fgs")
    unit = (X - X.min(0)) / np.ptp(X, axis=0)
    assert chosen(100 * unit + 1e4, y, "fgs", scale="none", radius=15) == chosen(X, y, "fgs")


def test_irffr_follows_its_definition(wine):
    from sklearn.isotonic import isotonic_regression

    reduct = reducts.reduce(*wine, "irffr")
    fit, half = reduct.fit, len(reduct.groups) // 2
    entropy = [reducts.score(*wine, [column], measure="entropy") for column in range(13)]
    np.testing.assert_allclose(fit.entropy, np.take(entropy, fit.order))
    np.testing.assert_allclose(fit.fitted, isotonic_regression(fit.entropy, increasing=fit.rising))
    picks = [
        group[0] if at < half else min(group, key=entropy.__getitem__)
        for at, group in enumerate(reduct.groups)
    ]
    assert (reduct.features.tolist(), reduct.value, reduct.full_value) == (picks, None, None)


def test_isotonic_matches_scikit_learn():
    from sklearn.isotonic import isotonic_regression

    values, weights = np.random.default_rng(0).random((2, 50))
    for increasing in (True, False):
        expected = isotonic_regression(values, sample_weight=weights, increasing=increasing)
        np.testing.assert_allclose(reducts.isotonic(values, weights, increasing), expected)


def test_sweep_gives_none_where_reduce_refuses(wine):
    narrow, wide = reducts.sweep(*wine, [0.1, 5.0])
    assert (narrow.features.tolist(), narrow.options["radius"], wide) == (
        chosen(*wine, "fgs", radius=0.1),
        0.1,
        None,
    )


def test_approximations_by_label():
    found = reducts.approximations([[0.0], [0.1], [0.2], [1.0]], ["b", "b", "a", "a"], radius=0.1)
    assert found.classes.tolist() == ["a", "b"]
    assert found.positive.tolist() == [True, False, False, True]
    assert found.upper.tolist() == [[False, True], [True, True], [True, True], [True, False]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "unknown method 'best'"),
        ({"method": "fgs", "measure": "gini"}, "unknown measure 'gini'"),
        ({"method": "fgs", "radius": -1}, "radius must be"),
        ({"method": "fgs", "radius": float("nan")}, "radius must be"),
        ({"method": "fgs", "radius": "wide"}, "radius must be a number"),
        ({"method": "fgs", "radius": 5}, "no better than none.*smaller radius"),
        ({"method": "fgs", "precision": 0.5}, "precision must be"),
        ({"method": "fgs", "measure": "fuzzy", "radius": 0.1}, "'fuzzy' does not use radius"),
        ({"method": "fgs", "for_class": 7}, "for_class is 7"),
        ({"method": "lsg", "measure": "self_information"}, "no such local form"),
        ({"method": "exact", "measure": "error"}, "monotone"),
        ({"method": "bgs", "max_features": 3}, "bgs does not use max_features"),
        ({"radius": 0.1}, "knn does not use radius"),
        ({"n_features_to_select": 14}, "only 13 usable"),
        ({"include": [1], "exclude": [1]}, "'x1' is both"),
        ({"include": [13]}, "include names column 13"),
        ({"include": [0, 1], "max_features": 1}, "include names 2 columns"),
        ({"max_features": 2.5}, "whole number"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_options(wine, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        reducts.reduce(*wine, **options)


def test_import_is_light():
    code = "import reducts, sys; print({'pandas', 'scipy', 'sklearn', 'narwhals', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
