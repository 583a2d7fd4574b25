"""Some of a table's columns as the bytes of a file, with the cells as they were."""

import csv
import io
import math
import re
from collections.abc import Callable
from datetime import date, time, timedelta
from functools import partial
from typing import Any

import pandas as pd

from reducts._extras import needs_extra

from ._cells import is_text
from ._excel import cell_text
from ._table import Table

SHEET_ROWS, SHEET_COLUMNS, SHEET_TEXT = 1_048_576, 16_384, 32_767
# What a workbook's XML cannot hold, and text that would be taken for the escape of it.
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def stored(table: Table, source: int) -> list[Any]:
    if table.cells.stored:
        return table.cells.stored(source)
    column = table.cells.columns[source]
    if is_text(column):
        return list(column.to_pylist())
    series = pd.Series(column)
    return list(series.astype(object).where(series.notna(), "").tolist())


def texts(table: Table, source: int) -> list[str]:
    return list(map(cell_text, stored(table, source)))


def to_delimited(table: Table, sources: list[int], allowed: str) -> bytes:
    """The input's delimiter stays if the file's name allows it, as decimal commas may depend on it."""
    was = table.cells.delimiter
    text = io.StringIO()
    writer = csv.writer(text, delimiter=was if was and was in allowed else allowed[0], lineterminator="\n")
    writer.writerow(table.cells.names[source] for source in sources)
    writer.writerows(zip(*(texts(table, source) for source in sources), strict=True))
    return text.getvalue().encode(table.cells.encoding)


def to_parquet(table: Table, sources: list[int]) -> bytes:
    columns = {table.cells.names[source]: table.typed(source) for source in sources}
    return bytes(pd.DataFrame(columns).to_parquet(index=False))


def to_arff(table: Table, sources: list[int]) -> bytes:
    with needs_extra("cli"):
        import arff

    lines, columns = ["@relation reduced"], []
    for source in sources:
        typed = pd.Series(table.typed(source))
        cells = pd.Series(texts(table, source), dtype=object).str.strip().where(typed.notna(), None)
        kind = "numeric"
        if typed.dtype.kind == "M":
            kind = "date \"yyyy-MM-dd'T'HH:mm:ss.SSS\""
            cells = typed.dt.strftime("%Y-%m-%dT%H:%M:%S.%f").str[:-3]
        elif typed.dtype.kind not in "iuf":
            cells = cells.map(arff.encode_string, na_action="ignore")
            kind = "{" + ",".join(cells.dropna().unique()) + "}"
        elif not pd.to_numeric(cells, errors="coerce").astype(float).equals(typed.astype(float)):
            cells = typed.map(str, na_action="ignore").astype(object)  # ARFF has one way to write a number
        lines.append(f"@attribute {arff.encode_string(table.cells.names[source])} {kind}")
        columns.append([cell if isinstance(cell, str) else "?" for cell in cells])
    return "\n".join([*lines, "@data", *map(",".join, zip(*columns, strict=True)), ""]).encode()


def to_workbook(table: Table, sources: list[int]) -> bytes:
    with needs_extra("cli"):
        from openpyxl import Workbook
        from openpyxl.cell import WriteOnlyCell

    check_sheet_size(len(table.cells.columns[0]), len(sources))
    columns = [[table.cells.names[source], *sheet_values(table, source)] for source in sources]
    book = Workbook(write_only=True)
    sheet = book.create_sheet(table.cells.sheet)

    def cell(value: Any) -> Any:
        if isinstance(value, bool | date | time | timedelta) and not getattr(value, "tzinfo", None):
            return value
        # Given as text with its type, as openpyxl would round a number and make "=..." a formula.
        made = WriteOnlyCell(sheet, NEEDS_ESCAPE.sub(lambda c: f"_x{ord(c[0]):04X}_", cell_text(value)))
        made.data_type = "n" if is_sheet_number(value) else "s"
        return made

    for row in zip(*columns, strict=True):
        sheet.append([None if isinstance(value, str) and not value else cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def sheet_values(table: Table, source: int) -> list[Any]:
    """Text becomes a number only where a sheet then shows the same, so not `007` or `1.50`."""
    values = stored(table, source)
    for row, value in enumerate(values):
        if isinstance(value, str) and len(value) > SHEET_TEXT:
            raise ValueError(
                f"column {table.cells.names[source]!r}, {table.cells.place(row)}: a workbook's cell holds "
                f"at most {SHEET_TEXT:,} characters; write a .csv file"
            )
    if table.cells.stored or not is_text(table.cells.columns[source]):
        return values
    gaps = table.typist.gaps
    try:
        numbers = [value if value.strip() in gaps else float(value) for value in values]
    except ValueError:
        return values
    same = (
        value is number or (value.strip() in (repr(number), cell_text(number)) and is_sheet_number(number))
        for value, number in zip(values, numbers, strict=True)
    )
    return numbers if all(same) else values


def is_sheet_number(value: Any) -> bool:
    return (
        math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and abs(value) < 10**15
    )


def check_sheet_size(rows: int, columns: int) -> None:
    if rows >= SHEET_ROWS or columns > SHEET_COLUMNS:
        raise ValueError(
            f"a sheet holds at most {SHEET_ROWS - 1:,} rows of {SHEET_COLUMNS:,} columns; write a .csv file"
        )


WRITERS: dict[str, Callable[[Table, list[int]], bytes]] = {
    ".csv": partial(to_delimited, allowed=",;"),
    ".tsv": partial(to_delimited, allowed="\t"),
    ".txt": partial(to_delimited, allowed="\t,;| "),
    ".data": partial(to_delimited, allowed=",;|\t "),
    ".xlsx": to_workbook,
    ".arff": to_arff,
    ".parquet": to_parquet,
}
