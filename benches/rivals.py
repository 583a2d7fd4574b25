"""Times other packages' selectors beside the nearest method of ours. Absent ones are skipped."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import reducts
from common import arguments, best_time, synthetic
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.neighbors import KNeighborsClassifier

SIZE = 5
KNN = partial(reducts.reduce, n_features_to_select=SIZE)


def fuzzy_rough_learn(X, y):
    from frlearn.feature_preprocessors import FRFS

    return lambda: FRFS(n_features=SIZE)(X, y), lambda: KNN(X, y, "fgs", measure="fuzzy")


def scikit_rough(X, y):
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as greedy
    from skrough.disorder_measures import entropy

    levels = np.digitize(X, [-0.7, 0, 0.7])
    return lambda: greedy(levels, y, entropy, 0.0), lambda: reducts.reduce(
        levels, y, "fgs", measure="shannon", radius=0
    )


def skrebate(X, y):
    from skrebate import ReliefF

    return lambda: ReliefF(n_neighbors=10).fit(X, y), lambda: KNN(X, y)


def fastcan(X, y):
    from fastcan import FastCan

    return lambda: FastCan(SIZE, verbose=0).fit(X, y), lambda: KNN(X, y)


def sequential(X, y):
    return lambda: SequentialFeatureSelector(KNeighborsClassifier(), n_features_to_select=SIZE).fit(
        X, y
    ), lambda: KNN(X, y)


def forest(X, y):
    return lambda: RandomForestClassifier(200, n_jobs=-1, random_state=0).fit(X, y), lambda: reducts.reduce(
        X, y
    )


# Each with its rows; the first holds rows x rows x columns in memory.
RIVALS = [(fuzzy_rough_learn, (300, 1000)), (scikit_rough, (1000, 20_000)), (skrebate, (300, 1000))]
RIVALS += [(fastcan, (1000, 20_000)), (sequential, (300, 5000)), (forest, (5000, 20_000))]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = {}
    for rival, sizes in RIVALS:
        try:
            rival(*synthetic(50, 8))[0]()
        except ModuleNotFoundError as error:
            print(f"skipping {rival.__name__}: {error}")
            continue
        for size in sizes:
            rows[f"{rival.__name__}, {size:,} rows"] = [
                best_time(call)[0] for call in rival(*synthetic(size, 20))
            ]
    times = pd.DataFrame(rows, index=["theirs", "reducts"]).T
    print(times.eval("ratio = theirs / reducts").round(4).to_string())
    if args.plot:
        axis = times[::-1].plot.barh(logx=True, xlabel="seconds, on 20 columns", figsize=(7, 4.5))
        axis.figure.savefig(args.plot, dpi=100, bbox_inches="tight")


if __name__ == "__main__":
    main()
