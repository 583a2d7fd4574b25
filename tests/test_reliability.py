"""Interrupts, threads, forks, memory and hostile values."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reducts
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from reducts._catalogue import MEASURES, METHODS
from reducts.sklearn import IntervalKNN, IntervalPNN

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and limits on address space")


@pytest.fixture
def endless():
    """Arguments on which `reduce` would run for years."""
    random = np.random.default_rng(0)
    return {
        "X": random.random((400, 200)),
        "y": random.integers(2, size=400),
        "method": "exact",
        "radius": 0.8,
    }


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, timeout=60
    )


def test_ctrl_c_stops_a_call_and_the_next_one_works(endless, wine):
    # The timer's thread can only run if the call has released the GIL.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        reducts.reduce(**endless)
    assert reducts.reduce(*wine, "fgs").value == 1


def test_a_timeout_gives_the_best_so_far_and_progress_shows(endless, capsys):
    reduct = reducts.reduce(**endless, timeout=1, progress=True)
    assert reduct.stopped == "timeout"
    assert reduct.value == reducts.score(endless["X"], endless["y"], reduct.features, radius=0.8)
    assert "selected" in capsys.readouterr().err


def test_calls_from_several_threads(endless):
    def select(method):
        return reducts.reduce(endless["X"], endless["y"], method, n_features_to_select=4).features.tolist()

    methods = ["fgs", "knn", "irffr", "hmar"] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(select, methods)) == [select(method) for method in methods]


@linux
def test_after_fork():
    done = run_python("""
        import os, numpy as np, reducts
        X, y = np.random.default_rng(0).random((2000, 10)), np.arange(2000) % 2
        select = lambda: reducts.reduce(X, y, "fgs", n_jobs=2).features.tolist()
        before = select()
        if os.fork() == 0:
            os._exit(0 if select() == before else 1)
        print(os.wait()[1], select() == before)
    """)
    assert done.stdout.split() == ["0", "True"], done.stderr


@linux
def test_what_cannot_fit_is_refused_with_its_size():
    done = run_python("""
        import resource, numpy as np, reducts
        column = np.random.default_rng(0).random((200_000, 1))
        X, y = np.broadcast_to(column, (200_000, 1000)), np.arange(200_000) % 2
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
        for call, arguments in [(reducts.reduce, (X, y, "fgs")), (reducts.neighborhoods, (column,))]:
            try:
                call(*arguments, n_jobs=2)
            except MemoryError as error:
                print(error)
    """)
    assert done.stdout.count("MB of memory") == 2, done.stderr


def test_workers_keep_to_their_share_of_threads(endless, monkeypatch):
    monkeypatch.setitem(os.environ, "OMP_NUM_THREADS", "1")
    assert reducts.reduce(endless["X"], endless["y"], "irffr").timing.threads == 1


EXTREMES = [0.0, -0.0, 1.0, 2.0, 0.5, np.nan, 1.7e308, -1.7e308, 5e-324, 1e-310, 1e-200, 1e39, 2.0**53]


@st.composite
def tables(draw):
    rows, columns = draw(st.sampled_from([1, 2, 3, 7, 25, 70])), draw(st.integers(1, 4))
    cells = st.sampled_from(EXTREMES) | st.floats(allow_infinity=False)
    X = draw(arrays(float, (rows, columns, *draw(st.sampled_from([(), (), (2,)]))), elements=cells))
    labels = arrays(float, rows, elements=st.sampled_from([0.0, 1.0, 2.0]), fill=st.nothing())
    y = draw(
        labels
        | labels
        | st.just(np.arange(rows))
        | arrays(float, (rows, 2), elements=st.sampled_from(EXTREMES[:5] + EXTREMES[6:]))
    )
    return np.sort(X) if X.ndim == 3 else X, y


OPTIONS = {
    "radius": st.sampled_from([0.0, 5e-324, 0.15, 1.0, 1e99]),
    "precision": st.just(0.6),
    "threshold": st.sampled_from([1e-300, 0.9]),
    "metric": st.sampled_from(["manhattan", "chebyshev"]),
    "scale": st.sampled_from(["rank", "none"]),
    "batch": st.sampled_from([1, 2**62]),
    "theta": st.sampled_from([0.0, 1.0]),
    "for_class": st.just(1),
    "task": st.sampled_from(["classification", "regression"]),
    "n_features_to_select": st.integers(1, 3),
    "include": st.just([0]),
    "categorical": st.just([0]),
    "detect_identifiers": st.just(False),
}


@pytest.mark.filterwarnings("ignore")
@settings(
    max_examples=int(os.environ.get("REDUCTS_EXAMPLES", 600)), deadline=None, derandomize=True, database=None
)
@given(tables(), st.sampled_from(list(METHODS)), st.sampled_from(list(MEASURES)), st.data())
def test_no_input_panics_or_is_changed(table, method, measure, data):
    X, y = table
    before = X.tobytes(), y.tobytes()

    def options(method):
        taken = METHODS[method].options_with(measure if "measure" in METHODS[method].options else None)
        drawn = data.draw(
            st.fixed_dictionaries({}, optional={k: v for k, v in OPTIONS.items() if k in taken})
        )
        return drawn | ({"measure": measure} if "measure" in taken else {})

    relation = {
        key: value
        for key, value in options("fgs").items()
        if key in ("radius", "metric", "scale", "theta", "measure")
    }
    chosen = options(method)
    calls = [
        lambda: reducts.reduce(X, y, method, **chosen).value or 0,
        lambda: len(reducts.sweep(X, y, [0.0, 0.3], method)),
        lambda: reducts.score(X, y, **relation),
        lambda: reducts.feature_scores(X, y, **relation),
        lambda: reducts.core(X, y, **relation),
        lambda: reducts.approximations(X, y, **relation).upper,
        lambda: reducts.neighborhoods(X).indices,
        lambda: np.nan_to_num(reducts.to_intervals(X)),
        lambda: reducts.isotonic(X.ravel()),
        lambda: IntervalKNN().fit(X, y).predict_proba(X),
        lambda: IntervalPNN().fit(X, y).predict_proba(X),
    ]
    for call in calls:
        try:
            answer = call()
        except ValueError:
            continue
        assert np.isfinite(answer).all()
    assert (X.tobytes(), y.tobytes()) == before
