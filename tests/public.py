"""Reading the public tables without the product's own reader."""

import functools

import pandas as pd


def index(shared):
    return pd.read_csv(shared / "data" / "INDEX.tsv", sep="\t", index_col="name")


@functools.cache
def load(shared, name):
    frame = pd.read_csv(shared / "data" / f"{name}.csv.gz")
    labels = [column for column in frame if column.startswith("label_")]
    X, y = frame.drop(columns=labels or "class"), frame[labels or "class"]
    if name.endswith("_interval"):
        return X.to_numpy(float).reshape(len(X), -1, 2), y
    return X, y
