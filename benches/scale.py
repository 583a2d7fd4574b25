"""Growth with the rows, memory, threads, the import and Ctrl-C. Memory figures need Linux."""

import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import reducts
from common import arguments, best_time, synthetic


def private_megabytes():
    """The process's memory, without mapped files."""
    return int(re.search(r"RssAnon:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def measured(call):
    """The call's seconds, and the most memory that it added."""
    before, samples, done = private_megabytes(), [], threading.Event()

    def watch():
        while not done.wait(0.01):
            samples.append(private_megabytes())

    threading.Thread(target=watch).start()
    seconds = best_time(call, budget=1)[0]
    done.set()
    return seconds, max(samples, default=before) - before


def rows():
    small, large = synthetic(100_000, 20), synthetic(1_000_000, 20)
    for method, options in [("fgs", {"radius": 0.1}), ("irffr", {}), ("knn", {})]:
        call = partial(reducts.reduce, method=method, **options)
        seconds, memory = measured(partial(call, *large))
        tenth = best_time(partial(call, *small), budget=1)[0]
        print(
            f"{method}, 1,000,000 x 20 (160 MB): {seconds:.2f} s, {memory:.0f} MB, "
            f"{seconds / tenth:.1f}x a tenth of the rows"
        )


def extremes():
    for method, shape in [("knn", (1_000_000, 50)), ("knn", (200, 20_000)), ("irffr", (200, 1_000_000))]:
        seconds, memory = measured(partial(reducts.reduce, *synthetic(*shape, dtype=np.float32), method))
        print(f"{method}, {shape}: {seconds:.2f} s, {memory:.0f} MB")


def mapped():
    X, y = synthetic(1_000_000, 50, dtype=np.float32)
    with tempfile.TemporaryDirectory() as folder:
        table = np.memmap(Path(folder) / "table", np.float32, "w+", shape=(10_000_000, 50))
        for part in range(10):
            table[part * len(X) : (part + 1) * len(X)] = X + part / 1000
        seconds, memory = measured(partial(reducts.reduce, table, np.tile(y, 10), "irffr"))
        print(f"irffr, 10,000,000 x 50 memory-mapped: {seconds:.1f} s, {memory:.0f} MB")


def threads():
    for method, count, options in [
        ("fgs", 100_000, {}),
        ("fgs", 20_000, {"measure": "entropy"}),
        ("irffr", 500_000, {}),
        ("knn", 20_000, {}),
    ]:
        call = partial(reducts.reduce, *synthetic(count, 20), method, **options)
        one, two = (best_time(partial(call, n_jobs=jobs), budget=2)[0] for jobs in (1, 2))
        print(f"{method} {options or ''}, {count:,} x 20: two threads give {one / two:.2f}x")


def interrupts():
    X, y = synthetic(1_000_000, 20)
    for method in ("fgs", "bgs", "hmar", "dgar", "sa", "fric", "fsrar", "si"):
        waits = []
        for delay in (0.1, 0.7, 2):
            timer, started = threading.Timer(delay, signal.raise_signal, [signal.SIGINT]), time.perf_counter()
            timer.start()
            try:
                reducts.reduce(X, y, method)
            except KeyboardInterrupt:
                waits.append(time.perf_counter() - started - delay)
            timer.cancel()
        print(f"{method}, 1,000,000 x 20: Ctrl-C takes up to {max(waits):.2f} s")


def imports():
    code = "from time import time; a = time(); import numpy; b = time(); import reducts"
    code += "; print(b - a, time() - b)"
    numpy, ours = np.min(
        [np.array(subprocess.check_output([sys.executable, "-c", code]).split(), float) for _ in range(9)],
        axis=0,
    )
    print(f"import: NumPy {1e3 * numpy:.0f} ms, then reducts {1e3 * ours:.0f} ms")


def main():
    parts = {part.__name__: part for part in (rows, extremes, mapped, threads, interrupts, imports)}
    parser = arguments(__doc__)
    parser.add_argument("--parts", default=" ".join(parts))
    for part in parser.parse_args().parts.split():
        parts[part]()


if __name__ == "__main__":
    main()
