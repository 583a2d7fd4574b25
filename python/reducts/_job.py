"""One call's arguments, converted for the crate."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from ._arguments import expect, integer, number, numbers_of
from ._catalogue import OPTIONS
from ._progress import Progress
from ._result import ReductsWarning
from ._table import Source, Table
from ._target import Target

T = TypeVar("T")


class Job:
    """The binding reads the attributes of this object."""

    def __init__(self, X: Any, y: Any, options: dict[str, Any]) -> None:
        self.source = source = Source(X)
        self.labels = labels = None if y is None else Target(y, source)
        self.options = {
            name: self._convert(name, value) for name, value in options.items() if value is not None
        }
        self._show_progress = self.options.pop("progress", None)
        self.progress: Progress | None = None

        self.target = None if labels is None else labels.values
        self.target_columns = labels.columns if labels else []
        self.coded_targets = [at for at, levels in enumerate(labels.levels) if levels] if labels else []
        if self.target_columns:
            self.refuse_target(self.options.get("include", ()), "include")
            self.options["exclude"] = self.options.get("exclude", []) + self.target_columns

        self.table = table = Table(
            source, self.options.get("categorical", ()), self.options.get("exclude", ())
        )
        self.values, self.upper, self.intervals = table.values, table.upper, table.intervals
        self.categorical, self.names = list(table.levels), source.names

    def refuse_target(self, columns: Iterable[int], option: str) -> None:
        for column in set(columns).intersection(self.target_columns):
            raise ValueError(f"{option} names column '{self.source.name(column)}', which is the target")

    def run(self, call: Callable[..., T], *arguments: Any) -> T:
        self.progress = None if self._show_progress is False else Progress(self._show_progress)
        try:
            return call(self, *arguments)
        finally:
            if self.progress:
                self.progress.close()

    def ignored(self, reasons: Iterable[tuple[int, str]]) -> dict[str, str]:
        """The columns that were set aside, by name."""
        return {self.source.name(at): reason for at, reason in reasons if at not in self.target_columns}

    def _convert(self, name: str, value: Any) -> Any:
        if name not in OPTIONS:
            raise TypeError(f"unknown option '{name}'; the options are {', '.join(OPTIONS)}")
        match OPTIONS[name].kind:
            case "float":
                return number(name, value)
            case "floats":
                return numbers_of(name, value)
            case "int":
                return integer(name, value)
            case "columns":
                return self.source.positions(value, name)
            case "label":
                if self.labels is None:
                    raise ValueError(f"{name} needs y")
                return self.labels.code_of(value)
            case "bool":
                return bool(expect(name, value, (bool, np.bool_), "True or False"))
            case _:
                return str(expect(name, value, str, f"one of {', '.join(OPTIONS[name].choices)}"))


def warn_of_identifiers(ignored: dict[str, str], stacklevel: int) -> None:
    if names := [repr(name) for name, reason in ignored.items() if reason == "identifier"]:
        warnings.warn(
            f"set aside as identifiers, which tell all rows apart but predict nothing: {', '.join(names)}; "
            "detect_identifiers=False keeps them",
            ReductsWarning,
            stacklevel + 1,
        )
