"""Other selectors. Each takes standard scores, labels and sizes, and gives the features for each size."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector, f_classif, mutual_info_classif
from sklearn.neighbors import KNeighborsClassifier

# The sequential selector fits thirty models for each column, which takes hours on the widest tables.
MOST_SEQUENTIAL_COLUMNS = 200


def by_score(score):
    def select(X, y, sizes):
        order = np.argsort(-np.nan_to_num(score(X, y)), kind="stable")
        return {size: order[:size] for size in sizes}

    return select


def mrmr(X, y, sizes):
    """The F statistic over the mean correlation with the chosen features (the FCQ scheme)."""
    relevance, redundancy, chosen = np.nan_to_num(f_classif(X, y)[0]), np.zeros(X.shape[1]), []
    while len(chosen) < max(sizes):
        merit = relevance / np.maximum(redundancy / max(len(chosen), 1), 1e-3)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
        redundancy += np.abs(X.T @ X[:, chosen[-1]]) / len(X)
    return {size: chosen[:size] for size in sizes}


def relieff(X, y, neighbours=10):
    """Kononenko's ReliefF. skrebate's loops in Python take minutes for each fold of a wide table."""
    X = X / np.maximum(np.ptp(X, axis=0), 1e-12)
    classes, sizes = np.unique(y, return_counts=True)
    weights = np.zeros(X.shape[1])
    for row, label in enumerate(y):
        differences = np.abs(X - X[row])
        order = np.argsort(differences.sum(axis=1))
        order = order[order != row]
        for other, size in zip(classes, sizes, strict=True):
            nearest = order[y[order] == other][:neighbours]
            share = -1 if other == label else size / (len(y) - sizes[classes == label][0])
            weights += share * differences[nearest].sum(axis=0) / max(len(nearest), 1)
    return weights


def fastcan(X, y, sizes):
    from fastcan import FastCan

    usable, one_hot = np.flatnonzero(X.std(axis=0) > 0), y[:, None] == np.unique(y)[1:]
    order = FastCan(max(sizes), verbose=0).fit(X[:, usable], one_hot.astype(float)).indices_
    return {size: usable[order[:size]] for size in sizes}


def sequential(X, y, sizes):
    columns, chosen = np.arange(X.shape[1]), {}
    # A greedy path's first steps lie within its later ones, so the smaller sizes need only those columns.
    for size in sorted(sizes, reverse=True) if len(columns) <= MOST_SEQUENTIAL_COLUMNS else ():
        selector = SequentialFeatureSelector(KNeighborsClassifier(5), n_features_to_select=size, cv=3)
        columns = chosen[size] = columns[selector.fit(X[:, columns], y).get_support()]
    return chosen


SELECTORS = {
    "random": by_score(lambda X, y: np.random.default_rng(y).random(X.shape[1])),
    "F": by_score(lambda X, y: f_classif(X, y)[0]),
    "MI": by_score(lambda X, y: mutual_info_classif(X, y, random_state=0)),
    "mRMR": mrmr,
    "forest": by_score(
        lambda X, y: RandomForestClassifier(200, random_state=0).fit(X, y).feature_importances_
    ),
    "fastcan": fastcan,
    "ReliefF": by_score(relieff),
    "sequential": sequential,
}
