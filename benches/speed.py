"""Times whole `reduce` calls beside the yardstick, and checks that they choose the same features."""

import numpy as np
import reducts
import yardstick
from common import arguments, best_time, geometric_mean, public_tables, synthetic

TALL = "letter magic page_blocks penbased shuttle twonorm wall_robot waveform waveform40 wine_quality"
RADII = (0.05, 0.1, 0.2)


def forward(X, y, radius, measure):
    def ours(prune):
        options = {"radius": radius, "measure": measure, "prune": prune, "detect_identifiers": False}
        return best_time(lambda: reducts.reduce(X, y, "fgs", **options))

    theirs, expected = best_time(lambda: yardstick.forward(X, y, radius, measure))
    seconds, reduct = ours(prune=False)
    assert reduct.features.tolist() == expected, f"{reduct.features} differs from the yardstick's {expected}"
    return theirs, seconds, ours(prune=True)[0]


def irffr(X, y, radius):
    theirs, (granularity, entropy, _) = best_time(lambda: yardstick.single_feature_scores(X, y, radius))
    seconds, reduct = best_time(
        lambda: reducts.reduce(X, y, "irffr", radius=radius, detect_identifiers=False)
    )
    order = np.argsort(reduct.fit.order)
    np.testing.assert_allclose(
        [reduct.fit.granularity[order], reduct.fit.entropy[order]], [granularity, entropy]
    )
    return theirs, seconds, seconds


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tables", default=TALL, help="names, separated by spaces")
    parser.add_argument("--jobs", default="quality entropy irffr")
    args = parser.parse_args()
    tables = [
        (name, np.ascontiguousarray(X, float), y)
        for name, X, y in public_tables(args.data, args.tables.split())
    ]
    tables = tables or [("synthetic", *synthetic(10_000, 20))]
    # Numba compiles at the first call.
    yardstick.forward(*synthetic(100, 4), 0.1)
    for job in args.jobs.split():
        print(f"{job}: yardstick ms, reducts ms, ratio and cost of pruning, at radii {RADII}")
        speedups, pruning = [], []
        for name, X, y in tables:
            cells = []
            for radius in RADII:
                theirs, ours, pruned = irffr(X, y, radius) if job == "irffr" else forward(X, y, radius, job)
                speedups.append(theirs / ours)
                pruning.append(pruned / ours)
                cells.append(
                    f"{1e3 * theirs:9.2f} {1e3 * ours:8.2f} {theirs / ours:6.1f}x {pruned / ours - 1:+5.0%}"
                )
            print(f"  {name:13}", " |".join(cells), flush=True)
        print(
            f"  geometric mean {geometric_mean(speedups):.1f}x, worst {min(speedups):.1f}x; "
            f"pruning {geometric_mean(pruning) - 1:+.0%}, worst {max(pruning) - 1:+.0%}"
        )


if __name__ == "__main__":
    main()
