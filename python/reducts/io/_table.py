"""A file's table: its columns by name or position, and their split into features and target."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from difflib import get_close_matches
from fnmatch import fnmatchcase
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ._cells import Hints, is_text
from ._formats import read_cells
from ._intervals import join, pair_up
from ._numbers import decimal_mark
from ._text import tidy
from ._types import Typist

Columns = str | int | Iterable[str | int] | None

LONG_COLUMN = 100_000
POSITION = re.compile(r"-?[0-9]{1,18}")


class Table:
    """Positions count the file's columns, the target too, with an interval as one."""

    def __init__(self, path: str | os.PathLike[str], hints: Hints, intervals: bool) -> None:
        self.cells = cells = read_cells(Path(path).expanduser(), hints)
        taken = set(cells.names)
        cells.names = [
            name or (f"x{j}_" if f"x{j}" in taken else f"x{j}") for j, name in enumerate(cells.names)
        ]
        self.positions = positions_of(cells.names)
        if not cells.columns or not len(cells.columns[0]):
            raise ValueError("the file has no rows of data")
        if len(cells.columns) == 1:
            raise ValueError(
                f"the file has one column, {cells.names[0][:60]!r}, but needs a feature and a target; "
                "if its cells are separated in an unusual way, give --delimiter"
            )
        self.names, self.sources = cells.names, [[j] for j in range(len(cells.names))]
        if intervals:
            self.names, self.sources = map(list, zip(*pair_up(cells.names), strict=True))
            self.positions = positions_of(self.names)
        decimal = hints.decimal
        if decimal is None and is_text(cells.columns[0]):
            decimal = decimal_mark(cells.columns) or ("." if cells.delimiter == "," else None)
        self.typist = Typist(hints.gaps, decimal, cells.place)

    def find(self, wanted: Columns, argument: str) -> list[int]:
        if wanted is None:
            return []
        keys = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
        return list(dict.fromkeys(j for key in keys for j in self.matching(key, argument)))

    def matching(self, key: Any, argument: str) -> list[int]:
        count = len(self.names)
        if isinstance(key, str):
            for name in (key, tidy(key)):
                if name in self.positions:
                    return [self.positions[name]]
            if POSITION.fullmatch(key):
                return self.matching(int(key), argument)
            found = [j for j, name in enumerate(self.names) if name.casefold() == tidy(key).casefold()]
            if len(found) != 1:
                found = [j for j, name in enumerate(self.names) if "*" in key and fnmatchcase(name, key)]
            if found:
                return found
            close = get_close_matches(key, self.names, n=1)
            listed = ", ".join(repr(name[:40]) for name in self.names[:12]) + (" ..." if count > 12 else "")
            hint = f"did you mean {close[0]!r}?" if close else f"the columns are {listed}"
            raise ValueError(f"{argument} {key!r} is not a column; {hint}")
        if isinstance(key, bool) or not isinstance(key, Integral):
            raise TypeError(f"{argument} holds {key!r}; give a column's name or position")
        if not -count <= int(key) < count:
            raise ValueError(f"{argument} {key} is not a position; the columns are 0 to {count - 1}")
        return [int(key) % count]

    def target(self, wanted: Columns) -> list[int]:
        if wanted is None:
            declared = set(self.cells.targets)
            found = [j for j, source in enumerate(self.sources) if source[0] in declared]
            found = found or [len(self.names) - 1]
        else:
            found = self.find(wanted, "target")
        if not 0 < len(found) < len(self.names):
            raise ValueError(
                f"the target is {len(found)} of the {len(self.names)} columns; give some, not all"
            )
        return found

    def split(
        self, target: Sequence[int], categorical: Collection[int], unused: Collection[int] = ()
    ) -> tuple[pd.DataFrame, pd.Series | pd.DataFrame]:
        """Features and target. Whatever is in an `unused` feature, it is not an error."""
        features = sorted(set(range(len(self.names))) - set(target))
        for j in {*categorical, *(set(unused) - set(target))}:
            self.cells.kinds[self.sources[j][0]] = "category"
        X, y = self.frame(features), self.frame(target)
        if len(target) == 1:
            return X, y.iloc[:, 0]
        # ARFF declares a set of labels as categories 0 and 1, which are numbers to the caller.
        flags = [
            name for name, column in y.items() if column.dtype == "category" and column.isin([0, 1]).all()
        ]
        return X, y.astype(dict.fromkeys(flags, "int64"))

    def frame(self, columns: Sequence[int]) -> pd.DataFrame:
        # Long columns are worth threads, which Arrow allows; short ones are worth one block of memory.
        long = len(self.cells.columns[0]) >= LONG_COLUMN
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            arrays = list((pool.map if long else map)(self.column, columns))
        if long:
            arrays = [np.require(a, requirements="W") if isinstance(a, np.ndarray) else a for a in arrays]
        return pd.DataFrame(dict(zip((self.names[j] for j in columns), arrays, strict=True)), copy=not long)

    def column(self, j: int) -> Any:
        if len(self.sources[j]) == 1:
            return self.typed(self.sources[j][0])
        return join(self.names[j], [self.typed(end, "number") for end in self.sources[j]], self.cells.place)

    def typed(self, source: int, kind: str | None = None) -> Any:
        column, kind = self.cells.columns[source], kind or self.cells.kinds.get(source)
        if is_text(column):
            return self.typist.column(self.cells.names[source], column, kind)
        return pd.Categorical(column) if kind == "category" else column


def positions_of(names: Sequence[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for j, name in enumerate(names):
        if positions.setdefault(name, j) != j:
            raise ValueError(
                f"duplicate column name {name!r}, at positions {positions[name]} and {j}; "
                "rename one, or give --no-header if the first row is data"
            )
    return positions
