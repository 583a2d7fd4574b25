import base64
import csv
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from reducts.cli import main
from reducts.study import compare
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA

NAMES = ["<script>alert(1)</script>", "=1+1", r"$\frac{$ 50% a_b & #", "@é\n{{ 7 * 7 }}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    X, y = load_iris(return_X_y=True)
    tables = {
        name: (pd.DataFrame(X[start::2], columns=NAMES), y[start::2]) for start, name in enumerate(NAMES)
    }
    methods = {"-fgs<b>": "fgs", r"[\input{x}]": "irffr", "broken": PCA(9)}
    study = compare(tables, methods, radii=[0.1, 0.2], folds=2, classifiers="knn", tuning="optimistic")
    study.save(folder := tmp_path_factory.mktemp("report"))
    return folder


def test_the_page_is_whole_and_names_stay_text(folder):
    page = (folder / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "<b>" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "{{ 7 * 7 }}" in page
    assert "Optimistic" in page
    assert "n_components=9" in page
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(link.startswith(("data:", "#")) for link in links)
    images = [ElementTree.fromstring(base64.b64decode(link.split(",")[1])) for link in links if "," in link]
    assert len(images) == 8
    assert set(NAMES[:3]) <= set(images[-1].itertext())


def test_no_csv_cell_is_a_formula(folder):
    for path in folder.glob("*.csv"):
        with path.open(newline="", encoding="utf-8") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]
    results = pd.read_csv(folder / "results.csv")
    assert "'=1+1" in set(results["dataset"])
    assert json.loads(results["features"].iloc[-1]) == NAMES


def test_latex_is_escaped(folder):
    text = (folder / "accuracy.tex").read_text("utf-8")
    assert r"\$\textbackslash{}frac\{\$ 50\% a\_b \& \#" in text
    assert r"\input" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(folder, tmp_path):
    body = "".join(path.read_text("utf-8") for path in folder.glob("*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + body + r"\end{document}", "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=batchmode", "paper.tex"], cwd=tmp_path, timeout=60)
    assert done.returncode == 0


def test_a_study_in_which_nothing_ran_has_a_report(tmp_path):
    tables = dict.fromkeys("abc", load_iris(return_X_y=True))
    compare(tables, "fgs", radii=[50, 60], folds=2, classifiers="knn:n_neighbors=999").save(tmp_path)
    assert "18 of 18 cells" in (tmp_path / "report.html").read_text("utf-8")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    load_wine(as_frame=True).frame.to_csv("data/wine.csv.gz", index=False)
    iris = load_iris(as_frame=True).frame
    iris.set_axis(["a_lo", "b_lo", "a_hi", "b_hi", "y"], axis=1).eval(
        "a_hi = a_hi + 9\nb_hi = b_hi + 9"
    ).to_csv("data/spans.csv", index=False)


def command(line):
    return main(["compare", *line.split(), "--n-jobs", "1", "--folds", "2"])


def test_the_command_on_a_folder(data, capsys):
    flags = "--methods fric,fgs:include=[0,1]:measure=entropy --grid delta=0.05,0.1 --classifiers pnn"
    assert command(f"data {flags} --intervals --out out") == 0
    assert "report.html" in capsys.readouterr().out
    results = pd.read_csv("out/results.csv")
    assert results.groupby("dataset")["size"].max().to_dict() == {"spans": 2, "wine": 13}
    assert set(results["delta"].dropna()) == {0.05, 0.1}
    assert results["method"].nunique() == 3
    assert results["error"].isna().all()


def test_a_paper_takes_its_tables_and_keeps_its_options(data):
    assert command("data --paper hmar --radii 0.2 --methods fgs --out out") == 0
    expected = compare(
        {"wine": load_wine(return_X_y=True)}, "fgs:threshold=0.95", 0.2, folds=2, classifiers="knn"
    )
    results = pd.read_csv("out/results.csv")
    assert results["size"].tolist() == expected.table["size"].tolist()
    assert set(results["dataset"]) == {"wine"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("data --out out", "--methods"),
        ("data --paper pawlak --out out", "irffr"),
        ("data --methods fgs --out data", "overwrite"),
        (". --methods fgs --out out", "no file"),
        ("absent.csv --methods fgs --out out", "absent.csv"),
        ("data --methods fgs --target z --out out", "spans.csv"),
        ("data --methods fgs --grid theta --out out", "--grid"),
        ("data/wine.csv.gz --methods fgs --radii 50 --classifiers knn --out out", "no method gave a result"),
    ],
)
def test_the_command_refuses(data, capsys, line, message):
    assert command(line) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
