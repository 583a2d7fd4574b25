"""`reducts compare`: a study of some files, and its report."""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reducts._extras import needs_extra

from ._flags import add_reading_flags, numbers

TABLE_SUFFIX = re.compile(r"\.(csv|tsv|data|dat|arff|xlsx?|mat|svm|svmlight|libsvm|parquet)(\.gz)?$", re.I)
READING = ("header", "delimiter", "decimal", "missing", "encoding", "sheet")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE... (--methods M,M | --paper NAME) --out DIR [options]"
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="tables, or folders of them")
    add("-o", "--out", type=Path, required=True, metavar="DIR", help="for the report and its tables")
    add("-m", "--methods", type=entries, metavar="M,M", help="such as knn,fgs:measure=entropy,pca")
    add("--paper", metavar="NAME", help="the protocol of irffr, lsg, hmar or fric; other flags override it")
    add("-t", "--target", metavar="COL", help="default: the one that a file declares, else its last column")
    add("--categorical", type=entries, metavar="COLS", help="columns to read as categories")
    add = parser.add_argument_group("the study").add_argument
    add("--radii", type=numbers, metavar="X,X", help="the radii to try")
    add("--grid", action="append", metavar="OPTION=X,X", help="values to try for an option; repeatable")
    add("--noise", type=numbers, metavar="X,X", help="shares of the training rows to disturb (default: 0)")
    add("--noise-on", metavar="WHAT", help="labels (default), features or both")
    add("--folds", type=int, metavar="N", help="default: 5")
    add("--classifiers", type=entries, metavar="C,C", help="of knn,cart,svm (default), pnn, interval_knn")
    add(
        "--tuning",
        metavar="HOW",
        help="of several settings, take the best within the training rows (training, the default), "
        "their mean (mean), or the best on the test rows (optimistic)",
    )
    add("--reference", metavar="M", help="what ratios and tests are against (default: the first method)")
    add("--classification-stability", action=argparse.BooleanOptionalAction, help="whether to measure it")
    add("--random-state", type=int, metavar="N", help="default: 0")
    add = parser.add_argument_group("running it").add_argument
    add("--cache", type=Path, metavar="DIR", help="finished cells, to resume from (default: DIR/cache)")
    add("--n-jobs", type=int, default=-1, metavar="N", help="processes (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    add("--progress", action=argparse.BooleanOptionalAction, help="default: only in a terminal")
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    if args.methods is None and args.paper is None:
        raise ValueError("give --methods, such as --methods knn,fgs,irffr, or --paper")

    from reducts.study import PAPERS, compare

    paper = None if args.paper is None else PAPERS.get(args.paper.lower())
    if args.paper is not None and paper is None:
        raise ValueError(f"--paper must be one of {', '.join(PAPERS)}, not {args.paper!r}")
    options = study_options(args, paper.options(args.folds) if paper else {"folds": args.folds})
    out = args.out.expanduser()
    paths = table_paths(args.files, paper.tables if paper else [])
    for path in paths.values():
        if out.resolve() in (path.parent.resolve(), path.resolve().parent):
            raise ValueError(
                f"--out holds the input {path}, which results could overwrite; name a new folder"
            )
    tables = {name: read(path, args) for name, path in paths.items()}
    out.mkdir(parents=True, exist_ok=True)
    with backend(args.scheduler):
        study = compare(tables, cache=(args.cache or out / "cache").expanduser(), **options)
    study.save(out)
    print(study)
    if len(study.failures):
        print(f"{len(study.failures):,} of {len(study.table):,} cells failed; see {out / 'failures.csv'}")
    print(f"Wrote {out / 'report.html'}, with tables as CSV and LaTeX beside it")
    if study.table.query("method != 'all'")["accuracy"].isna().all() and len(study.failures):
        raise ValueError(f"no method gave a result; the first failure is {study.failures['error'].iloc[0]}")
    return 0


def entries(text: str) -> list[str]:
    """Split at the commas that are not inside a list, as in fgs:include=[0,3]."""
    return [part.strip() for part in re.split(r",(?![^\[]*\])", text) if part.strip()]


def study_options(args: argparse.Namespace, defaults: dict[str, Any]) -> dict[str, Any]:
    from reducts.study.specs import parse_value

    flags = "radii noise noise_on tuning reference classification_stability random_state n_jobs progress"
    given = {name: getattr(args, name) for name in flags.split()}
    options = {name: value for part in (defaults, given) for name, value in part.items() if value is not None}
    for name in ("methods", "classifiers"):
        if (labels := getattr(args, name)) is not None:  # A paper's names keep the paper's options.
            options[name] = {label: defaults.get(name, {}).get(label, label) for label in labels}
    for text in args.grid or ():
        name, equals, values = text.partition("=")
        if not equals:
            raise ValueError(f"--grid must look like theta=0.7,0.8, not {text!r}")
        options["grid"] = options.get("grid", {}) | {
            name.replace("-", "_"): list(map(parse_value, entries(values)))
        }
    return options


def table_paths(given: list[Path], wanted: list[str]) -> dict[str, Path]:
    """Files by table name. A folder gives the wanted tables that it has or, with none, all its own."""
    paths: dict[str, Path] = {}
    for entry in (path.expanduser() for path in given):
        found = [entry]
        if entry.is_dir():
            visible = (path for path in entry.iterdir() if not path.name.startswith((".", "~$")))
            found = sorted(path for path in visible if TABLE_SUFFIX.search(path.name) and path.is_file())
            found = [path for path in found if table_name(path) in wanted] or found
            if not found:
                raise ValueError(f"the folder {entry} has no file with the ending of a table; name the files")
        for path in found:
            if (first := paths.setdefault(table_name(path), path)) != path:
                raise ValueError(f"{first} and {path} would both be called {table_name(path)!r}; rename one")
    return paths


def table_name(path: Path) -> str:
    return TABLE_SUFFIX.sub("", path.name).encode(errors="replace").decode()


def read(path: Path, args: argparse.Namespace) -> tuple[Any, Any]:
    from reducts.io import read_table

    hints = {name: getattr(args, name) for name in (*READING, "categorical")}
    try:
        X, y = read_table(path, args.target, **hints)
        # Tables with and without intervals may stand in one study.
        if (args.intervals or (args.paper or "").lower() == "fric") and X.columns.str.endswith("_lo").any():
            X, y = read_table(path, args.target, intervals=True, **hints)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    target = y.name if y.ndim == 1 else list(y)
    print(f"Read {path.name!r}: {len(X):,} rows, {X.shape[1]:,} features, target {target!r}", file=sys.stderr)
    return X, y


@contextmanager
def backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    with needs_extra("dask"):
        from distributed import Client
        from joblib import parallel_config
    with Client(scheduler), parallel_config(backend="dask"):
        yield
