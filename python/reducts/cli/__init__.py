"""The `reducts` command: its subcommands, and how each way of ending looks."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import reducts

from . import compare, select

COMMANDS = {
    "select": (select, "select the features of one table"),
    "compare": (compare, "compare methods on several tables and write a report"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a column's name may be beyond the locale
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain("warning", message)
            status = run(argv)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Python flushes again on its way out, and would report the pipe then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        complain("error", f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError as error:
        complain("error", f"out of memory; take fewer rows or columns. {error}")
    except (ValueError, TypeError, ModuleNotFoundError) as error:
        complain("error", error)
    return 2


def run(argv: Sequence[str] | None) -> int:
    parser = Parser(prog="reducts", description="Rough-set feature selection.")
    parser.add_argument("--version", action="version", version=f"reducts {reducts.__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in COMMANDS.items():
        module.add_arguments(
            subparsers.add_parser(name, help=summary, description=summary.capitalize() + ".")
        )
    try:
        args = parser.parse_args(argv)
    except SystemExit:  # after --help or --version
        return 0
    return int(COMMANDS[args.command][0].run(args) or 0)


def complain(level: str, message: object) -> None:
    line = " ".join(part.strip() for part in str(message).strip().splitlines())
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
    print(f"reducts: {level}: {shown}", file=sys.stderr)
