import itertools

import numpy as np
import pandas as pd
import pytest
from reducts.study import (
    classification_stability,
    critical_distance,
    duel,
    friedman,
    iman_davenport,
    nogueira,
    stability,
)
from scipy import stats

NESTED = [range(3), range(4), range(5)]


def test_worked_stabilities():
    estimate = nogueira(NESTED, 10)
    assert estimate.value == stability(NESTED, 10) == pytest.approx(0.722222, abs=1e-6)
    assert estimate.variance == pytest.approx(0.00154797, abs=1e-8)
    assert estimate.high - estimate.value == pytest.approx(1.959964 * 0.00154797**0.5, abs=1e-6)
    assert estimate.low + estimate.high == pytest.approx(2 * estimate.value)
    assert stability(NESTED, 10, "akashata") == pytest.approx(0.533333, abs=1e-6)


@pytest.mark.parametrize("index", ["nogueira", "akashata"])
def test_stability_is_one_for_equal_subsets_and_zero_by_chance(index):
    for subset in ({1, 4}, range(6), []):
        assert stability([subset] * 3, 6, index) == pytest.approx(1)
    masks = np.random.default_rng(0).random((200, 50)) < 0.3
    assert stability(masks, 50, index) == stability(map(np.flatnonzero, masks), 50, index)
    assert stability(masks, 50, index) == pytest.approx(0, abs=0.01)


def test_akashata_of_equal_sizes_is_kunchevas_index():
    assert stability([[0, 1, 2], [0, 1, 5]], 10, "akashata") == pytest.approx((2 - 0.9) / (3 - 0.9))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1]], 3), "two or more"),
        (([[1], [3]], 3), "subset 1"),
        (([[-1], [1]], 3), "subset 0"),
        (([["a"], ["b"]], 3), "positions"),
        (([1, 2], 3), "positions"),
        (([[1], [2]], 3, "jaccard"), "jaccard"),
    ],
)
def test_stability_refuses(arguments, message):
    with pytest.raises(ValueError, match=message):
        stability(*arguments)


def test_classification_stability_is_the_mean_agreement_of_pairs():
    hits = np.random.default_rng(0).random((5, 40)) < 0.7
    pairs = [np.mean(a == b) for a, b in itertools.combinations(hits, 2)]
    assert classification_stability(hits) == pytest.approx(np.mean(pairs))


def test_worked_friedman_and_nemenyi():
    assert iman_davenport(26.157, tables=10, methods=6) == pytest.approx(9.873, abs=1e-3)
    assert critical_distance(tables=10, methods=6) == pytest.approx(2.850 * 0.7**0.5, abs=1e-3)


def test_friedman_matches_scipy_and_ranks_the_best_first():
    scores = pd.DataFrame(
        np.random.default_rng(0).random((12, 4)) + np.array([0, 0, 1, 0]), columns=[*"abcd"]
    )
    test = friedman(scores)
    assert test.chi_squared == pytest.approx(stats.friedmanchisquare(*scores.to_numpy().T).statistic)
    assert test.ranks["c"] == 1
    assert test.p < 0.001
    assert friedman([[1, 2], [3, 4]]).p == 0
    assert friedman([[1, 1], [0.1 + 0.2, 0.3]]).ranks.tolist() == [1.5, 1.5]
    with pytest.raises(ValueError, match="gaps"):
        friedman([[1, 2], [3, np.nan]])


def test_duel():
    assert duel([2, 3, 4, 5, 6, 0.1 + 0.2], [1, 1, 1, 1, 1, 0.3]) == (5, 1, 0, 2 / 32, 2 / 32)
    # The one loss is the largest difference, which only the signed-rank test sees.
    assert duel([1, 2, 3, 0], [0, 0, 0, 9]) == (3, 0, 1, 10 / 16, 14 / 16)
    assert duel([1, 2], [1, 2]) == (0, 2, 0, 1, 1)
