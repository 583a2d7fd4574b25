"""`reducts select`: the reduct of one file."""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import reducts
from reducts._catalogue import OPTIONS, method_named

from ._flags import add_option_flags, add_reading_flags, given_options

if TYPE_CHECKING:
    from reducts.io._table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [--target COLS] [--method NAME] [--json] [-o OUT] [options]"
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="CSV, TSV, .data, ARFF, KEEL, Excel, .mat, svmlight or Parquet",
    )
    add(
        "-t",
        "--target",
        action="append",
        metavar="COLS",
        help="the column to predict (default: the one that the file declares, else the last). COLS is a "
        "comma-separated list of names, patterns such as 'label_*', or positions in the file from 0",
    )
    add("--json", action="store_true", help="print the result as JSON")
    add("-o", "--output", type=Path, metavar="OUT", help="write the selected columns and the target here")
    add_reading_flags(parser)
    add_option_flags(parser)


def run(args: argparse.Namespace) -> int:
    options = given_options(args)
    if args.method is not None:
        method_named(args.method)  # a misspelt name need not wait for the file

    from reducts.io._cells import Hints
    from reducts.io._output import Output
    from reducts.io._table import Table

    source = args.file.expanduser()
    output = args.output and Output(args.output.expanduser(), source)
    hints = Hints(args.header, args.delimiter, args.decimal, args.missing, args.encoding, args.sheet)
    table = Table(source, hints, args.intervals)
    if output:
        output.check(table)
    target = table.target(keys(table, args.target))
    listed = {
        name: table.find(keys(table, options[name]), f"--{name}")
        for name in options.keys() & OPTIONS.keys()
        if OPTIONS[name].kind == "columns"
    }
    for j in set(listed.get("include", ())) & set(target):
        raise ValueError(f"--include names {table.names[j]!r}, which is the target")
    options |= {
        name: [table.names[j] for j in columns if j not in target] for name, columns in listed.items()
    }
    X, y = table.split(target, listed.get("categorical", ()), listed.get("exclude", ()))
    if "for_class" in options:
        options["for_class"] = label_named(options["for_class"], y)
    taken = describe_target(table, target, chosen=args.target is not None)
    try:
        result = reducts.reduce(X, y, **options)
    except ValueError as error:
        # The library counts rows from 0, and does not know that a guessed target may be the cause.
        row = re.search(r"\brow ([0-9]+)\b(?!')", str(error))
        where = f" [{table.cells.place(int(row[1]))} of the file]" if row and int(row[1]) < len(X) else ""
        raise ValueError(
            f"{error}{where}" + (f" [target: {taken}]" if args.target is None else "")
        ) from error

    if output:
        features = sorted(table.positions[X.columns[j]] for j in result.features)
        output.write(table, [*features, *target])
    notes = sys.stderr if args.json else sys.stdout
    sheet = "" if table.cells.sheet is None else f" from sheet {table.cells.sheet!r}"
    print(f"Read {len(X):,} rows and {X.shape[1]:,} features{sheet}. Target: {taken}.", file=notes)
    print(json.dumps(result.to_dict()) if args.json else result)
    if output:
        print(f"Wrote {args.output}", file=notes)
    return 0


def keys(table: "Table", flags: list[str] | None) -> list[str | int] | None:
    """Split at commas, unless a name has them. A whole number is a position, if there is such a one."""
    if flags is None:
        return None
    parts = [part for text in flags for part in ([text] if text in table.positions else text.split(","))]
    return [
        int(part) if re.fullmatch(r"[0-9]{1,9}", part) and int(part) < len(table.names) else part
        for part in parts
    ]


def label_named(text: str, y: Any) -> Any:
    """The label that the user typed, in the target's own type."""
    labels = {str(label): label for label in y.unique().tolist()} if y.ndim == 1 else {}
    return labels.get(text, labels.get(text.removeprefix("+"), labels.get(text.capitalize(), text)))


def describe_target(table: "Table", target: list[int], chosen: bool) -> str:
    names = [repr(table.names[j]) for j in target]
    shown = ", ".join(names) if len(names) <= 4 else f"{len(names)} columns, {names[0]} to {names[-1]}"
    if chosen:
        return shown
    return shown + (", as the file declares" if table.cells.targets else ", the last column (see --target)")
