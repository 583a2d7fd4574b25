"""Formats whose columns come with types: Parquet, MATLAB and svmlight."""

import io
import pickle
import re
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd

from ._arrow import arrow_reader
from ._cells import LABEL_NAMES, Cells, check_sparse_size, reading
from ._numbers import is_whole

LOAD_MATLAB = """
import sys
sys.path[:] = sys.argv[1:]
import io, pickle, scipy.io
pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer)
"""


def read_parquet(raw: bytes) -> Cells:
    from pyarrow import parquet

    source = arrow_reader(raw)
    with reading("Parquet"):
        names = parquet.read_schema(source).names
    if len(set(names)) < len(names):
        return Cells(names, [])  # pandas would fail without naming the column; `Table` names it
    with reading("Parquet"):
        frame = pd.read_parquet(source)
    return Cells(list(map(str, frame.columns)), [column.array for _, column in frame.items()])


def read_matlab(raw: bytes) -> Cells:
    if raw.startswith(b"MATLAB 7.3"):
        raise ValueError("MATLAB 7.3 files are not supported; save the variables with save(..., '-v7')")
    with reading("a MATLAB file"):
        variables = {name: value for name, value in load_matlab_apart(raw).items() if name[:2] != "__"}
    numeric = [name for name, value in variables.items() if value.dtype.kind in "biuf" and value.ndim == 2]
    if not numeric:
        raise ValueError(f"the file holds no matrix of real numbers, only {list(variables)}")
    matrix = variables.pop(max(numeric, key=lambda name: (name == "X", np.prod(variables[name].shape))))
    rows = matrix.shape[0]
    labels = [name for name in variables if name.lower() in ("y", "gnd", *LABEL_NAMES)] or [
        name for name, value in variables.items() if value.shape in ((rows,), (rows, 1), (1, rows))
    ]
    if not labels:
        return Cells([""] * matrix.shape[1], list(dense(matrix).T))
    if len(labels) > 1:
        raise ValueError(f"any of the variables {labels} could be the target; keep one, named Y")
    y = dense(variables[labels[0]])
    if y.dtype.kind == "O" and all(np.size(cell) == 1 for cell in y.flat):  # a cell array
        y = np.array([np.asarray(cell).item() for cell in y.flat]).reshape(y.shape)
    if y.ndim > 2 or rows not in y.shape or y.dtype.kind not in "biufU":
        raise ValueError(f"variable {labels[0]!r} has shape {y.shape}, not a label for each of {rows} rows")
    y = np.char.strip(y) if y.dtype.kind == "U" else y
    y = np.atleast_2d(y.T if len(y) == rows else y)
    return with_labels(matrix, {labels[0] + (str(k) if len(y) > 1 else ""): row for k, row in enumerate(y)})


def load_matlab_apart(raw: bytes) -> dict[str, Any]:
    """SciPy's reader can crash on a corrupt file, so it gets a process of its own."""
    done = subprocess.run([sys.executable, "-c", LOAD_MATLAB, *sys.path], input=raw, capture_output=True)
    if done.returncode:
        raise ValueError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it is corrupt")
    return pickle.loads(done.stdout)


def read_svmlight(text: bytes) -> Cells:
    from sklearn.datasets import load_svmlight_file

    multilabel = re.search(rb"^[^\s#,]+,", text, re.MULTILINE) is not None
    with reading("svmlight"):
        matrix, y = load_svmlight_file(io.BytesIO(text), multilabel=multilabel)
    if not multilabel:
        return with_labels(matrix, {"label": y.astype(np.int64) if is_whole(y) else y})
    labels = sorted(set().union(*y))
    check_sparse_size(len(y), len(labels))
    return with_labels(matrix, {f"label_{k:.15g}": np.array([int(k in row) for row in y]) for k in labels})


def with_labels(matrix: Any, labels: dict[str, np.ndarray]) -> Cells:
    width = matrix.shape[1]
    columns = [*dense(matrix).T, *labels.values()]
    return Cells([""] * width + list(labels), columns, targets=list(range(width, len(columns))))


def dense(matrix: Any) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return matrix.astype(matrix.dtype.newbyteorder("="), copy=False)
    check_sparse_size(*matrix.shape)
    return matrix.toarray(order="F")
