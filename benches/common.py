"""Tables and timing for the benchmarks."""

import argparse
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data",
        type=Path,
        default=Path(os.environ.get("REDUCTS_SHARED", Path(__file__).parents[2] / "shared")) / "data",
        help="a folder of NAME.csv.gz tables, with their labels in the column 'class'",
    )
    return parser


def public_tables(folder, names=None):
    """Yields the name, features and labels of each table, or nothing if the folder is absent."""
    if not folder.is_dir():
        print(f"skipping the public tables: {folder} is not a folder", file=sys.stderr)
        return
    for name in names or sorted(path.name.removesuffix(".csv.gz") for path in folder.glob("*.csv.gz")):
        frame = pd.read_csv(folder / f"{name}.csv.gz")
        if "class" in frame:
            yield name, frame.drop(columns="class"), np.unique(frame["class"], return_inverse=True)[1]


def synthetic(rows, columns, classes=2, seed=0, dtype=float):
    """Gaussian classes whose means differ on every third column."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    X = random.standard_normal((rows, columns), dtype)
    X[:, ::3] += (0.7 * random.standard_normal((classes, X[:, ::3].shape[1]))).astype(dtype)[y]
    return X, y


def best_time(call, budget=0.3, most=200):
    """The shortest of as many runs as fit in `budget` seconds, and the call's result."""
    times = []
    while not times or (sum(times) < budget and len(times) < most):
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
    return min(times), result


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))
