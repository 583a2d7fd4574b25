"""Flags for the arguments of `read_table`, and for the options of `reduce`, made from the catalogue."""

import argparse
import textwrap
from typing import Any

from reducts._catalogue import MEASURES, METHODS, OPTIONS


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


KINDS: dict[str, dict[str, Any]] = {
    "float": {"type": float, "metavar": "X"},
    "int": {"type": int, "metavar": "N"},
    "bool": {"action": argparse.BooleanOptionalAction},
    "str": {"metavar": "NAME"},
    "floats": {"type": numbers, "metavar": "X,X"},
    "columns": {"action": "append", "metavar": "COLS"},
    "label": {"metavar": "LABEL"},
}


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file").add_argument
    add("--intervals", action="store_true", help="join each pair NAME_lo, NAME_hi into one interval column")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds the names")
    add("--delimiter", type=lambda text: text.replace("\\t", "\t"), metavar="CHAR", help="between cells")
    add("--decimal", metavar="CHAR", help="the decimal mark, . or ,")
    add("--missing", action="append", metavar="TEXT", help="marks a gap, in place of ?, NA ...; repeatable")
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or position (default: the largest)")


def add_option_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("selection")
    group.add_argument("-m", "--method", metavar="NAME", help="one of the methods below (default: knn)")
    for name, option in OPTIONS.items():
        text = option.help
        if not all(choice in text for choice in option.choices):
            text += f" [{', '.join(option.choices)}]"
        group.add_argument("--" + name.replace("_", "-"), help=text.replace("%", "%%"), **KINDS[option.kind])
    methods = {", ".join([name, *method.aliases]): method.summary for name, method in METHODS.items()}
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"methods:\n{listing(methods)}\n\nmeasures:\n{listing(MEASURES)}"


def listing(summaries: dict[str, str]) -> str:
    return "\n".join(
        textwrap.fill(summary, 79, initial_indent=f"  {name:<21} ", subsequent_indent=" " * 24)
        for name, summary in summaries.items()
    )


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in ("method", *OPTIONS) if (value := getattr(args, name)) is not None}
