"""A study as one HTML page, or as a folder of tables beside that page."""

import base64
import io
import json
import os
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

import reducts
from reducts import plot
from reducts._extras import needs_extra
from reducts.study.export import number, to_csv, to_latex
from reducts.study.results import Study
from reducts.study.tuning import MEANS, TUNINGS

with needs_extra("study"):
    import jinja2
    import matplotlib
    from matplotlib.figure import Figure


def write_folder(study: Study, folder: str | os.PathLike[str]) -> None:
    names = [
        None if subset is None else json.dumps([study.names[dataset][f] for f in subset], ensure_ascii=False)
        for dataset, subset in zip(study.table["dataset"], study.table["features"], strict=True)
    ]
    _write(Path(folder, "results.csv"), to_csv(study.table.assign(features=names)))
    tables = {"summary": study.summary(), "overall": study.overall(), "failures": _failures(study)}
    tests = _tests(study)
    tables |= {metric: _wide(study, metric) for metric in MEANS} | tests
    for name, frame in tables.items():
        _write(Path(folder, f"{name}.csv"), to_csv(frame))
        _write(Path(folder, f"{name}.tex"), to_latex(frame))
    _write(Path(folder, "report.html"), _page(study, tests))


def write_report(study: Study, path: str | os.PathLike[str]) -> None:
    _write(Path(path), _page(study, _tests(study)))


def _page(study: Study, tests: dict[str, pd.DataFrame]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"number": number, "image": _image}
    template = environment.from_string(files("reducts.study").joinpath("report.html").read_text("utf-8"))
    return template.render(
        study=study,
        version=reducts.__version__,
        plot=plot,
        tuning=TUNINGS[study.tuning],
        overall=_narrow(study.overall()),
        summary=_narrow(study.summary()),
        failures=_failures(study),
        tests={name: _narrow(frame) for name, frame in tests.items()},
        conditions=_conditions(study),
    )


def _conditions(study: Study) -> list[dict[str, Any]]:
    return study.summary()[["noise", "classifier"]].drop_duplicates().to_dict("records")


def _wide(study: Study, metric: str) -> pd.DataFrame:
    """Tables by methods, as papers print them."""
    parts = {tuple(where.values()): study.scores(metric, **where) for where in _conditions(study)}
    return pd.concat(parts, names=["noise", "classifier", "dataset"]).reset_index(allow_duplicates=True)


def _tests(study: Study) -> dict[str, pd.DataFrame]:
    pairs, ranks = [], []
    for where in _conditions(study):
        for metric in MEANS:
            about = where | {"metric": metric}
            pairs += [about | row for row in study.pairwise(metric, **where).to_dict("records")]
            try:
                test = study.friedman(metric, **where)._asdict()
            except ValueError:  # Too few tables or methods have results.
                continue
            ranks += [
                about | {"method": name, "rank": rank} | test for name, rank in test.pop("ranks").items()
            ]
    about = {"noise": [], "classifier": [], "metric": []}
    return {"pairwise": pd.DataFrame(pairs or about), "friedman": pd.DataFrame(ranks or about)}


def _failures(study: Study) -> pd.DataFrame:
    counts = study.failures.groupby(["dataset", "method", "error"], sort=False).size()
    return counts.rename("cells").reset_index()[["dataset", "method", "cells", "error"]]


def _narrow(frame: pd.DataFrame) -> pd.DataFrame:
    unmeasured = [name for name in ["classification_stability"] if name in frame and frame[name].isna().all()]
    return frame.drop(columns=["tuning", *unmeasured], errors="ignore")


def _image(figure: Figure) -> str:
    """A figure as a data address. Its words stay text, so the browser's fonts cover any script."""
    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="")
