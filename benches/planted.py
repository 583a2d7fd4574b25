"""How many of eight weak, planted columns each selector finds among fifty, as the rows grow."""

import warnings

import numpy as np
import pandas as pd
import reducts
from peers import SELECTORS

COLUMNS = 50
PLANTED = np.arange(8) * 6 + 1
LEVELS = 12
SEEDS = range(3)


def tables(rows, seed):
    """Yields a kind of effect, the table, and the log-odds of the second class."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, COLUMNS))
    yield "lines", X, 0.1 * X[:, PLANTED].sum(axis=1)
    yield "lines, a class of 1%", X, 0.3 * X[:, PLANTED].sum(axis=1) - 5
    yield "bowls", X, 0.1 * (X[:, PLANTED] ** 2 - 1).sum(axis=1)
    levels = random.integers(LEVELS, size=X.shape)
    effects = random.standard_normal((len(PLANTED), LEVELS))[np.arange(len(PLANTED)), levels[:, PLANTED]]
    yield "categories", pd.DataFrame(levels).astype("category"), 0.15 * effects.sum(axis=1)


def found(X, y):
    size, numbers = len(PLANTED), np.asarray(X, float)
    scaled = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
    chosen = {peer: SELECTORS[peer](scaled, y, [size])[size] for peer in ("F", "fastcan", "MI")}
    chosen["knn"] = reducts.reduce(X, y, n_features_to_select=size).features
    chosen["knn, own size"] = own = reducts.reduce(X, y).features
    counts = {selector: np.isin(features, PLANTED).sum() for selector, features in chosen.items()}
    return counts | {"and others": len(own) - counts["knn, own size"]}


def main():
    warnings.simplefilter("ignore")
    results = []
    for rows in (2000, 50_000):
        for seed in SEEDS:
            for kind, X, odds in tables(rows, seed):
                y = (odds + np.random.default_rng([seed, rows]).logistic(size=rows) > 0).astype(int)
                results.append({"effects": kind, "rows": rows} | found(X, y))
    print(pd.DataFrame(results).groupby(["effects", "rows"]).mean().round(1).to_string())


if __name__ == "__main__":
    main()
