"""Every method, measure and kind of column, through every interface. The worst cases come first.

Each case is timed against the nearest plain one: a search against `fgs` on its measure, a measure against
`entropy`, a kind of column against numbers, and an interface against the time inside Rust.
"""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import reducts
from common import arguments, best_time, public_tables, synthetic
from reducts._catalogue import MEASURES, METHODS
from reducts.sklearn import RoughSelector

# A case that runs this long is cut off, and marked.
TIMEOUT = 20
RADII = np.linspace(0.02, 0.4, 20)


def shapes():
    X, y = synthetic(250, 20)
    repeated = np.random.default_rng(0).integers(250, size=5000)
    return {
        "small": synthetic(200, 12, 3),
        "tall": synthetic(5000, 20, 3),
        "wide": synthetic(100, 2000),
        "many-class": synthetic(3000, 20, 50),
        "duplicates": (X[repeated], y[repeated]),
    }


def kinds(X):
    """The same columns with a third of them categorical and 5% gaps, as categories, and as intervals."""
    random = np.random.default_rng(0)
    levels = np.digitize(X, [-0.7, 0, 0.7]) * 1.0
    mixed = np.where(np.arange(X.shape[1]) % 3 == 1, levels, X)
    mixed[random.random(X.shape) < 0.05] = np.nan
    widths = random.uniform(1, 3, X.shape)
    return {
        "mixed": (mixed, {"categorical": range(1, X.shape[1], 3)}),
        "categories": (levels, {"categorical": range(X.shape[1])}),
        "intervals": (np.stack([X - widths, X + widths], axis=2), {}),
    }


def seconds(call):
    """Infinite if the call was cut off."""
    spent, result = best_time(call, budget=1)
    return np.inf if getattr(result, "stopped", None) == "timeout" else spent


def timed(X, y, method, **options):
    return seconds(partial(reducts.reduce, X, y, method, timeout=TIMEOUT, **options))


def searches(X, y):
    for measure in ("quality", "entropy"):
        plain = timed(X, y, "fgs", measure=measure)
        for name, method in METHODS.items():
            # These three score hundreds of subsets or more, by design.
            if "measure" in method.options and name not in ("fgs", "paar", "sa", "nfefr", "exact"):
                yield f"{name} on {measure}", timed(X, y, name, measure=measure), plain


def others(X, y):
    plain = timed(X, y, "fgs", measure="entropy")
    for measure in MEASURES:
        yield f"fgs on {measure}", timed(X, y, "fgs", measure=measure), plain
    for name, method in METHODS.items():
        if "measure" not in method.options or name in ("sa", "nfefr"):
            yield name, timed(X, y, name), plain
    yield "exact, 12 columns", timed(X[:, :12], y, "exact"), plain


def columns(X, y):
    for method, options in [
        ("knn", {}),
        ("irffr", {}),
        ("fric", {}),
        ("fgs", {}),
        ("fgs", {"measure": "entropy"}),
    ]:
        plain = timed(X, y, method, **options)
        for kind, (table, declared) in kinds(X).items():
            yield (
                f"{' '.join([method, *options.values()])}, {kind}",
                timed(table, y, method, **options, **declared),
                plain,
            )


def sweeps(X, y):
    for method in ("irffr", "fgs"):
        apart = seconds(lambda method=method: [reducts.sweep(X, y, [radius], method) for radius in RADII])
        yield f"{method}, 20 radii", seconds(partial(reducts.sweep, X, y, RADII, method)), apart


def interfaces(X, y):
    frame = pd.DataFrame(X).add_prefix("x")
    with tempfile.TemporaryDirectory() as folder:
        frame.assign(label=y).to_csv(path := Path(folder) / "table.csv", index=False)
        for method in ("knn", "irffr", "fgs"):
            rust = min(reducts.reduce(X, y, method).timing.total for _ in range(5))
            command = [sys.executable, "-m", "reducts", "select", path, "--method", method]
            yield f"{method}, reduce", timed(X, y, method), rust
            yield f"{method}, frame", timed(frame, y, method), rust
            yield f"{method}, selector", seconds(partial(RoughSelector(method).fit, X, y)), rust
            yield (
                f"{method}, command",
                seconds(partial(subprocess.run, command, check=True, capture_output=True)),
                rust,
            )


def main():
    groups = {group.__name__: group for group in (searches, others, columns, sweeps, interfaces)}
    parser = arguments(__doc__)
    parser.add_argument("--groups", default=" ".join(groups))
    parser.add_argument("--tables", help="public numeric tables to use in place of the synthetic shapes")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = shapes()
    if args.tables:
        tables = {
            name: (X.to_numpy(float), y) for name, X, y in public_tables(args.data, args.tables.split())
        }
    for group in args.groups.split() if tables else ():
        cases = [
            (case, name, ours, plain)
            for name, table in tables.items()
            for case, ours, plain in groups[group](*table)
        ]
        cells = pd.DataFrame(cases, columns=["case", "table", "seconds", "plain"]).eval(
            "ratio = seconds / plain"
        )
        cells["text"] = [
            f"{ratio:.2f}x {1e3 * spent:8.1f} ms"
            for ratio, spent in zip(cells.ratio, cells.seconds, strict=True)
        ]
        worst_first = cells.groupby("case").ratio.max().sort_values(ascending=False).index
        print(
            f"\n== {group}",
            cells.pivot(index="case", columns="table", values="text").loc[worst_first].to_string(),
            sep="\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
