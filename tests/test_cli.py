"""`reducts select`, and how the command ends."""

import gzip
import json
import os
import subprocess
import sys
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest
import reducts
from reducts._catalogue import METHODS, OPTIONS
from reducts.cli import main
from reducts.io import read_table


@pytest.fixture
def frame(tmp_path, monkeypatch):
    """A table that is also in t.csv, in the current folder."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((80, 5)), columns=list("abcde"))
    frame["y"] = (frame.b + frame.d > 1).astype(int)
    monkeypatch.chdir(tmp_path)
    frame.to_csv("t.csv", index=False)
    return frame


@pytest.fixture
def select(capsys, frame):
    def select(line, status=0, method=("-m", "fgs")):
        assert main(["select", *method, *line.split()]) == status, capsys.readouterr().err
        return capsys.readouterr()

    return select


def test_says_which_target_it_took(select):
    assert "Target: 'y', the last column" in select("t.csv").out
    assert "Target: 'y'." in select("t.csv --target 5").out


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-m FGS --radius 0.1 --no-prune", {"method": "fgs", "radius": 0.1, "prune": False}),
        ("-m mgar --radii 0.1,0.2", {"method": "mgar", "radii": [0.1, 0.2]}),
        ("-m fgs --for-class 1", {"method": "fgs", "for_class": 1}),
        (
            "-m fgs --include a --exclude b,2 --exclude e",
            {"method": "fgs", "include": ["a"], "exclude": ["b", "c", "e"]},
        ),
        ("-m fgs --n-features-to-select 4", {"method": "fgs", "n_features_to_select": 4}),
    ],
)
def test_json_is_the_library_result(select, frame, flags, options):
    out, err = select(f"t.csv --json {flags}", method=())
    printed, expected = json.loads(out), reducts.reduce(frame, "y", **options).to_dict()
    assert printed.keys() == expected.keys()
    assert [printed[key] for key in ("names", "value")] == [expected[key] for key in ("names", "value")]
    assert "Target" in err


def test_positions_count_the_target(select, frame):
    frame[["y", *"abcde"]].to_csv("u.csv", index=False)
    assert json.loads(select("u.csv -t 0 --exclude 2 --json").out)["ignored"].keys() == {"b"}


def test_help_and_version(select, capsys):
    text = select("--help").out
    assert all("--" + name.replace("_", "-") in text for name in OPTIONS)
    assert all(name in text for name in METHODS)
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"reducts {reducts.__version__}\n"


def test_help_imports_nothing_heavy():
    code = "import sys; from reducts.cli import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "pyarrow", "scipy", "sklearn"} & set(loaded)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nowhere.csv", "nowhere.csv: No such file"),
        ("t.csv --target z", "'z' is not a column"),
        ("t.csv --method fsg", "fsg"),
        ("t.csv --radius wide", "--radius"),
        ("t.csv -m fgs --radius -1", "radius"),
        ("t.csv --include y", "is the target"),
        ("t.csv --frobnicate", "unrecognized"),
    ],
)
def test_bad_input_is_one_line(select, line, message):
    out, err = select(line, status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_a_missing_label_names_its_line(select, frame):
    frame.assign(y=frame.y.mask(frame.index == 3)).to_csv("u.csv", index=False)
    assert "[line 5 of the file] [target: 'y'" in select("u.csv", status=2).err


def test_a_stray_word_can_be_overruled(select, frame):
    frame.astype({"a": object}).replace({frame.a[3]: "oops"}).to_csv("u.csv", index=False)
    assert "'a', line 5: 'oops'" in select("u.csv", status=2).err
    for remedy in ("--categorical a", "--exclude a", "--missing oops"):
        select(f"u.csv {remedy}")


@pytest.mark.parametrize(
    ("error", "status", "lines"),
    [(KeyboardInterrupt, 130, 1), (MemoryError, 2, 2), (TypeError("a\nb"), 2, 2)],
)
@pytest.mark.filterwarnings("always")
def test_warnings_and_endings(select, monkeypatch, error, status, lines):
    def fail(*args, **options):
        warnings.warn("two\nlines \x1b[0m", stacklevel=1)
        raise error

    monkeypatch.setattr(reducts, "reduce", fail)
    err = select("t.csv -o out.csv", status).err.splitlines()
    assert (err[0], len(err)) == ("reducts: warning: two lines \\x1b[0m", lines)
    assert os.listdir() == ["t.csv"]


def test_missing_extra_is_named(select, monkeypatch):
    monkeypatch.setitem(sys.modules, "clevercsv", None)
    assert "'cli' extra" in select("t.csv", status=2).err


@pytest.mark.skipif(os.name == "nt", reason="POSIX pipes")
def test_closed_pipe_is_quiet(frame):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "reducts", "select", "t.csv", "-m", "fgs"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


ODD = 'code,price,=note,n,y\n007,1.50,=1+1,0.30000000000000004,u\n010,?,"a, b",2,v\n011,2.0,#REF,?,u\n'
KEEP_ALL = "--include 0,1,2,3 --header"


def test_output_keeps_cells(select, tmp_path):
    (tmp_path / "odd.csv").write_text(ODD)
    select(f"odd.csv {KEEP_ALL} -o out.csv")
    assert (tmp_path / "out.csv").read_text() == ODD
    select(f"odd.csv {KEEP_ALL} -o out.csv.gz")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode() == ODD


def test_workbook_keeps_cells_and_makes_no_formula(select, tmp_path):
    (tmp_path / "odd.csv").write_text(ODD)
    select(f"odd.csv {KEEP_ALL} -o out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet[2]] == ["007", "1.50", "=1+1", 0.30000000000000004, "u"]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    select(f"out.xlsx {KEEP_ALL} -o again.xlsx")
    select(f"again.xlsx {KEEP_ALL} -o again.csv")
    assert (tmp_path / "again.csv").read_text() == ODD


def test_output_keeps_delimiter_and_encoding(select, tmp_path):
    content = "größe;y\n1,5;u\n2,5;v\n1,25;u\n2,75;v\n".encode("cp1252")
    (tmp_path / "u.csv").write_bytes(content)
    select("u.csv -o out.csv")
    assert (tmp_path / "out.csv").read_bytes() == content


@pytest.mark.parametrize("first", ["csv", "tsv", "xlsx", "arff", "parquet"])
@pytest.mark.parametrize("second", ["data", "xlsx", "arff", "parquet"])
def test_output_reads_back(select, frame, first, second):
    frame["kind of"] = np.resize(["a b", "it's", "50%", None], 80)
    frame["seen"] = pd.Timestamp("2024-01-31") + pd.to_timedelta(np.arange(80) % 7, "D")
    frame.loc[2, "a"] = np.nan
    frame.to_csv("u.csv", index=False)
    select(f"u.csv -t y --include a,6,seen -o first.{first}")
    names = json.loads(select(f"first.{first} --include a,k*,seen --json -o second.{second}").out)["names"]
    X, y = read_table(f"second.{second}")
    assert list(X) == [name for name in frame if name in names]
    assert X.astype(object).equals(read_table("u.csv", "y")[0][list(X)].astype(object))
    assert y.tolist() == frame.y.tolist()


def test_output_has_both_ends_of_an_interval(select, frame):
    pd.DataFrame({"b_lo": frame.b, "b_hi": frame.b + 0.1, "y": frame.y}).to_csv("u.csv", index=False)
    assert json.loads(select("u.csv --intervals -m fric --json -o out.csv").out)["names"] == ["b"]
    assert list(pd.read_csv("out.csv")) == ["b_lo", "b_hi", "y"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("./t.csv", "is the input"),
        ("soft.csv", "is the input"),
        ("hard.csv", "is the input"),
        ("none/out.csv", "its folder"),
        ("folder.csv", "not a regular file"),
        ("out.pdf", "must end in"),
    ],
)
def test_bad_output_is_refused_before_the_work(select, monkeypatch, name, message):
    os.symlink("t.csv", "soft.csv")
    os.link("t.csv", "hard.csv")
    os.mkdir("folder.csv")
    monkeypatch.setattr(reducts, "reduce", lambda *args, **options: pytest.fail("the work began"))
    assert message in select(f"t.csv -o {name}", status=2).err


def test_a_failed_write_leaves_the_old_file(select, monkeypatch, tmp_path):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in select("t.csv -o out.csv", status=2).err
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["out.csv", "t.csv"]
