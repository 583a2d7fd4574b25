"""What every format's reader takes and gives."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

MISSING = ("?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<null>", "<NA>")
SHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")

LABEL_NAMES = ("label", "labels", "class", "classes", "target", "targets")

# A few bytes of a sparse file can describe a table that no memory holds.
MAX_SPARSE_CELLS = 100_000_000
MAX_SPARSE_COLUMNS = 200_000


@dataclass(frozen=True)
class Hints:
    """What the user says about a file. None leaves it to the reader."""

    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    missing: str | Sequence[str] | None = None
    encoding: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.header not in (None, True, False) or type(self.header) is int:
            raise TypeError(f"header is {self.header!r}; give True or False")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal is {self.decimal!r}; give '.' or ','")
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise ValueError(f"delimiter is {mark!r}; give one ASCII character, such as ';'")

    @property
    def gaps(self) -> list[str]:
        """Every spelling of a missing value."""
        if self.missing is None:
            return ["", *MISSING, *SHEET_ERRORS]
        return ["", self.missing] if isinstance(self.missing, str) else ["", *map(str, self.missing)]


@dataclass
class Cells:
    """A file's table, untouched: a column is Arrow text, or an array where the format has types."""

    names: list[str]
    columns: list[Any]
    place: Callable[[int], str] = lambda row: f"row {row + 1}"  # where the user finds a data row
    targets: list[int] = field(default_factory=list)
    kinds: dict[int, str] = field(default_factory=dict)  # declared "category" or "number"
    delimiter: str | None = None
    encoding: str = "utf_8"
    sheet: str | None = None
    stored: Callable[[int], list[Any]] | None = None  # a column as a workbook holds it


def is_text(column: Any) -> bool:
    return isinstance(column, pa.Array | pa.ChunkedArray)


def check_sparse_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_SPARSE_CELLS or columns > MAX_SPARSE_COLUMNS:
        raise ValueError(
            f"{rows:,} rows of {columns:,} columns are over the limit of {MAX_SPARSE_CELLS:,} cells "
            f"and {MAX_SPARSE_COLUMNS:,} columns for a sparse file; take fewer rows or columns"
        )


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Libraries raise all sorts of errors on a damaged file; the user gets one."""
    try:
        yield
    except (MemoryError, ModuleNotFoundError):
        raise
    except Exception as error:
        raise ValueError(f"the file cannot be read as {kind}: {error}") from error
