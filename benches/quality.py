"""Held-out accuracy of the default method beside other selectors. Selection sees only the training fold.

The tables with over ten features are split by name: every other one is for tuning, the rest for the report.
"""

import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import reducts
from common import arguments, public_tables
from peers import SELECTORS
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

SIZES = (5, 10)
MOST_TRAINING_ROWS = 600
MOST_TEST_ROWS = 1000
NOISE = 0.2


def folds(y, repeats, noise):
    """Yields training rows, their labels (some flipped) and test rows."""
    for repeat in range(repeats):
        random = np.random.default_rng(repeat)
        for train, test in StratifiedKFold(3, shuffle=True, random_state=repeat).split(y, y):
            train, test = (
                random.permutation(train)[:MOST_TRAINING_ROWS],
                random.permutation(test)[:MOST_TEST_ROWS],
            )
            labels, flipped = y[train], int(noise * len(train))
            labels[:flipped] = (labels[:flipped] + random.integers(1, y.max() + 1, flipped)) % (y.max() + 1)
            shuffle = random.permutation(len(train))
            yield train[shuffle], labels[shuffle], test


def encode(X, train):
    """Standard scores with gaps filled, and one-hot blocks for the text columns, from training rows alone."""
    text = [at for at, dtype in enumerate(X.dtypes) if dtype.kind not in "fiu"]
    codes = X.assign(**{X.columns[at]: X.iloc[:, at].factorize(sort=True)[0] for at in text}).to_numpy(float)
    filled = np.where(np.isnan(codes), np.nan_to_num(np.nanmedian(codes[train], axis=0)), codes)
    spread = filled[train].std(axis=0)
    scaled = (filled - filled[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
    return scaled, {at: codes[:, [at]] == np.unique(codes[train, at]) for at in text}


def accuracy(encoded, features, train, labels, test, y):
    scaled, one_hot = encoded
    matrix = np.column_stack([one_hot.get(at, scaled[:, at]) for at in sorted(features)]).astype(float)
    models = [KNeighborsClassifier(5, algorithm="brute"), DecisionTreeClassifier(random_state=0), SVC()]
    return np.mean(
        [np.mean(model.fit(matrix[train], labels).predict(matrix[test]) == y[test]) for model in models]
    )


def selections(selector, X, scaled, labels):
    """The features chosen at each size; "own" is the selector's own choice of size."""
    if selector == "all":
        return {"own": range(X.shape[1])}
    if selector == "knn":
        sizes = {"own": None} | {size: size for size in SIZES}
        return {
            key: reducts.reduce(X, labels, n_features_to_select=size).features for key, size in sizes.items()
        }
    return SELECTORS[selector](scaled, labels, SIZES)


def evaluate(selector, name, X, y, repeats, noise):
    warnings.simplefilter("ignore")
    rows = []
    for fold, (train, labels, test) in enumerate(folds(y, repeats, noise)):
        encoded = encode(X, train)
        for size, features in selections(selector, X.iloc[train], encoded[0][train], labels).items():
            score = 100 * accuracy(encoded, features, train, labels, test, y)
            cell = {"table": name, "selector": selector, "size": size, "fold": fold, "accuracy": score}
            rows.append(cell | {"kept": len(features), "of": X.shape[1], "wide": X.shape[1] > len(y)})
    return rows


def report(results, title):
    table = results.pivot_table("accuracy", ["size", "table"], "selector", sort=False)
    print(f"\n== {title}")
    for size in SIZES:
        scores = table.loc[size].dropna(axis=1, how="all")
        # Each peer is compared on the tables that it can handle.
        lead = -scores.sub(scores["knn"], axis=0).mean()
        print(
            f"\n{size} features\n",
            pd.DataFrame({"tables": scores.count(), "accuracy": scores.mean(), "knn leads by": lead}).round(
                2
            ),
        )
    own = results[results["size"] == "own"].pivot_table(["accuracy", "kept"], "table", "selector")
    share = (own["kept", "knn"] / own["kept", "all"]).mean()
    print(f"\nown size, a mean share of {share:.2f} of the features\n", own.mean().round(2).to_string())
    return table


def plot(table, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, len(SIZES), figsize=(9, 3.2), sharey=True, layout="constrained")
    for axis, size in zip(axes, SIZES, strict=True):
        scores = table.loc[size].dropna(axis=1, how="all").drop(columns="random")
        leads = -scores.sub(scores.pop("knn"), axis=0)
        for at, peer in enumerate(leads):
            axis.plot(leads[peer], [at] * len(leads), ".", color="tab:blue", alpha=0.4)
            axis.plot(leads[peer].mean(), at, "D", color="tab:red")
        axis.axvline(0, color="grey", linewidth=0.8)
        axis.set(title=f"{size} features", xlabel="knn's lead in points: each table, and the mean")
        axis.set_yticks(range(leads.shape[1]), leads.columns)
    figure.savefig(path, dpi=100)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--half", choices=["tune", "report"], default="report")
    parser.add_argument("--selectors", default=" ".join(SELECTORS), help="peers, separated by spaces")
    parser.add_argument("--repeats", type=int, default=1, help="of three-fold cross-validation")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the peers' results")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    tables = [table for table in public_tables(args.data) if table[1].shape[1] > 10 and is_plain(*table)]
    tables = tables[args.half == "report" :: 2]
    cached = joblib.Memory(args.cache, verbose=0).cache(evaluate, ignore=["X", "y"])
    for noise in (0, NOISE) if tables else ():
        rows = []
        for selector in ["knn", "all", *args.selectors.split()]:
            for table in tables:
                rows += (evaluate if selector == "knn" else cached)(selector, *table, args.repeats, noise)
        results = pd.DataFrame(rows)
        table = report(results, f"{len(tables)} tables, {noise:.0%} of training labels flipped")
        if not noise:
            report(results[results.wide], "the wide tables")
            print(table.round(1).to_string())
            if args.plot:
                plot(table, args.plot)


def is_plain(name, X, y):
    """Neither intervals nor a real-valued target."""
    return not name.endswith("_interval") and y.max() < 100


if __name__ == "__main__":
    main()
