"""A study's results do not depend on where it runs, or on what is killed meanwhile."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import cloudpickle
import joblib
import pandas as pd
import pytest
import reducts
from distributed import Client, LocalCluster
from reducts.cli import main
from reducts.study import compare
from sklearn.datasets import load_iris, load_wine
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_info

cloudpickle.register_pickle_by_value(sys.modules[__name__])

TABLES = {"wine": load_wine(return_X_y=True), "iris": load_iris(return_X_y=True)}
OPTIONS = {"methods": ["fgs", "agar", "knn", "pca"], "radii": [0.1, 0.2], "noise": [0, 0.2], "folds": 3}


class Mortal(KNeighborsClassifier):
    """Ends its own process, once, at a fit of `rows` rows; and fails if it has more than one thread."""

    def __init__(self, marker=None, rows=None):
        super().__init__()
        self.marker, self.rows = marker, rows

    def fit(self, X, y):
        if len(X) == self.rows and not os.path.exists(self.marker):
            assert {pool["num_threads"] for pool in threadpool_info()} == {1}
            Path(self.marker).touch()
            os.kill(os.getpid(), 9)
        return super().fit(X, y)


def results(model="knn", **options):
    study = compare(TABLES, classifiers={"knn": model, "cart": "cart"}, **OPTIONS | options)
    return study.table.drop(columns="seconds"), study.summary().drop(columns=["seconds", "seconds_ratio"])


def assert_same(found, expected):
    for frames in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(*frames, check_exact=True)


@pytest.fixture(scope="module")
def serial():
    return results()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    place = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": tmp_path_factory.mktemp("dask"),
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **place) as cluster, Client(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        client.run(exec, "import reducts.study")
        yield client


def test_two_processes_of_which_one_is_killed(serial, tmp_path):
    assert_same(results(n_jobs=2), serial)
    assert_same(results(Mortal(tmp_path / "died", 100), n_jobs=2), serial)
    assert (tmp_path / "died").exists()


def test_dask_gets_the_tables_once_and_keeps_none(serial, client):
    def count_arrivals(dask_worker):
        from reducts.study.table import Table

        def restore(table, state):
            dask_worker.arrivals += 1
            vars(table).update(state)

        dask_worker.arrivals, Table.__setstate__ = 0, restore

    client.run(count_arrivals)
    with joblib.parallel_config(backend="dask"):
        assert_same(results(), serial)
    for arrivals, tasks, plugins in client.run(
        lambda dask_worker: (
            dask_worker.arrivals,
            dask_worker.state.executed_count,
            list(dask_worker.plugins),
        )
    ).values():
        assert arrivals == len(TABLES)
        assert tasks > 0
        assert not any(name.startswith("reducts") for name in plugins)


def test_the_command_uses_a_scheduler(client, tmp_path):
    def executed():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    load_iris(as_frame=True).frame.to_csv(tmp_path / "iris.csv", index=False)
    before = executed()
    flags = ["--methods", "fgs", "--out", str(tmp_path / "out"), "--scheduler", client.scheduler.address]
    assert main(["compare", str(tmp_path / "iris.csv"), *flags]) == 0
    assert executed() > before
    expected = compare({"iris": TABLES["iris"]}, "fgs").table["accuracy"].tolist()
    assert pd.read_csv(tmp_path / "out/results.csv")["accuracy"].tolist() == pytest.approx(expected)


def test_a_dask_worker_is_killed(serial, client, tmp_path):
    with joblib.parallel_config(backend="dask"):
        assert_same(results(Mortal(tmp_path / "died", 100)), serial)
    assert (tmp_path / "died").exists()


def test_a_killed_study_resumes(serial, tmp_path):
    model = f"Mortal({str(tmp_path / 'died')!r}, 100)"
    script = f"from test_study_running import *; results({model}, cache={str(tmp_path)!r})"
    killed = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, timeout=100)
    assert killed.returncode != 0
    assert (tmp_path / "died").exists()
    kept = cached_cells(tmp_path)
    assert_same(results(Mortal(str(tmp_path / "died"), 100), cache=tmp_path), serial)
    assert set() < kept < cached_cells(tmp_path)


def cached_cells(folder):
    with closing(sqlite3.connect(folder / "cells-v1.sqlite")) as database:
        return set(database.execute("SELECT * FROM cells"))


def test_the_cache_key_covers_data_options_and_version(tmp_path, monkeypatch):
    X, y = TABLES["iris"]

    def work(X=X, y=y, **change):
        options = {"methods": "fgs", "folds": 2, "classifiers": "knn", "cache": tmp_path} | change
        timing = compare({"iris": (X, y)}, **options).timing
        return timing["selecting"] > 0, timing["classifying"] > 0

    assert work() == (True, True)
    assert work() == (False, False)
    assert work(classifiers="knn:n_neighbors=1") == (False, True)
    assert work(methods="fgs:metric=chebyshev")[0]
    nudged = X.copy()
    nudged[7, 2] += 1e-9
    changes = [{"X": nudged}, {"y": y[::-1]}, {"folds": 3}, {"random_state": 1}, {"noise": 0.1}]
    for change in [*changes, {"noise": 0.1, "noise_on": "features"}]:
        assert work(**change) == (True, True)
    monkeypatch.setattr(reducts, "__version__", "99.0")
    assert work() == (True, True)


def test_slow_batches_finish_in_pieces(serial, monkeypatch):
    monkeypatch.setattr("reducts.study.cells._BATCH_SECONDS", 0)
    assert_same(results(), serial)


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / "cells-v1.sqlite").write_text("not a database" * 100)
    with pytest.raises(OSError, match=r"cells-v1\.sqlite.*delete"):
        compare(TABLES, "fgs", cache=tmp_path)


def test_progress(capsys):
    compare(TABLES, "irffr", folds=2, classifiers="knn", progress=True)
    assert "classifying: 100%" in capsys.readouterr().err
