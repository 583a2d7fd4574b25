"""Single cases that the other benchmarks do not reach: small calls, the slow searches, `fric` and `knn`."""

from functools import partial

import numpy as np
import reducts
import yardstick
from common import arguments, best_time, public_tables, synthetic
from sklearn.ensemble import RandomForestClassifier


def seconds(call, *args, **options):
    return best_time(partial(call, *args, **options))[0]


def main():
    folder = arguments(__doc__).parse_args().data

    def tables(names):
        return (
            (name, np.ascontiguousarray(X, float), y) for name, X, y in public_tables(folder, names.split())
        )

    yardstick.forward(*synthetic(100, 4), 0.1)
    for name, X, y in tables("iris wdbc"):
        ours, theirs = (
            seconds(reducts.reduce, X, y, "fgs", prune=False),
            seconds(yardstick.forward, X, y, 0.15),
        )
        print(f"fgs on {name}: {1e3 * ours:.3f} ms, {theirs / ours:.1f}x the yardstick")
    for name, X, y in tables("waveform40"):
        theirs = seconds(yardstick.forward, X, y, 0.1, "entropy")
        share = seconds(reducts.reduce, X, y, "fric") / theirs
        print(f"fric on {name}: {share:.2f} of the yardstick's time on entropy")
    for method, names in [
        ("exact", "wdbc sonar"),
        ("sa", "penbased"),
        ("nfefr", "penbased"),
        ("fsrar", "hill_valley"),
    ]:
        for name, X, y in tables(names):
            reduct = reducts.reduce(X, y, method, timeout=30)
            print(f"{method}, {name}: {reduct.timing.total:.2f} s, {len(reduct.features)}, {reduct.stopped}")
    for rows in (100_000, 1_000_000):
        X, y = synthetic(rows, 20)
        spent = seconds(
            reducts.reduce, np.digitize(X, [-0.7, 0, 0.7]) * 1.0, y, "fgs", radius=0, categorical=range(20)
        )
        print(f"classical fgs on {rows:,} x 20 categories: {spent:.2f} s")
    for name, X, y in tables(
        "letter magic page_blocks penbased shuttle twonorm wall_robot waveform wine_quality"
    ):
        ours, theirs = (
            seconds(reducts.reduce, X, y),
            seconds(RandomForestClassifier(200, n_jobs=-1).fit, X, y),
        )
        print(f"knn on {name}: {ours:.2f} s, {theirs / ours:.1f}x a forest of 200 trees on all cores")


if __name__ == "__main__":
    main()
