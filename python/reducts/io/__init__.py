"""Read a table from a file: CSV and its kin, ARFF, KEEL, Excel, MATLAB, svmlight or Parquet."""

import os
from collections.abc import Sequence

from reducts._extras import needs_extra

with needs_extra("cli"):
    import pandas as pd

    from ._cells import Hints
    from ._table import Columns, Table

__all__ = ["read_table"]


def read_table(
    path: str | os.PathLike[str],
    target: Columns = None,
    *,
    intervals: bool = False,
    categorical: Columns = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    missing: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> tuple[pd.DataFrame, pd.Series | pd.DataFrame]:
    """Read a file into features `X` and a target `y`, which is a frame if it has several columns.

    A column is given by its name, a pattern such as `"label_*"`, or its position in the file from 0.

    Args:
        path: The file, which may be gzipped.
        target: The target's columns. By default those that the file declares, else the last.
        intervals: Join each pair `NAME_lo`, `NAME_hi` into one interval column `NAME`.
        categorical: Columns to read as categories, whatever they hold.
        header: Whether the first row holds names. By default the rows below it decide.
        delimiter: The character between cells; `" "` is any run of blanks.
        decimal: The decimal mark, `"."` or `","`.
        missing: What marks a missing value besides an empty cell, in place of `?`, `NA` and the like.
        encoding: The text's encoding, if not UTF-8, UTF-16 or Windows-1252.
        sheet: A workbook's sheet, by name or position.

    Raises:
        ValueError: The file is damaged or ambiguous. The message says where, and what to do.
    """
    table = Table(path, Hints(header, delimiter, decimal, missing, encoding, sheet), intervals)
    return table.split(table.target(target), table.find(categorical, "categorical"))
