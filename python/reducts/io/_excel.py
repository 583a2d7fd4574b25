"""Workbooks: xlsx, xls and the others that calamine reads."""

import io
import re
import warnings
from typing import Any

import pyarrow as pa

from ._cells import Cells, Hints, reading
from ._layout import HEAD_ROWS, locate, without_blanks

LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_workbook(raw: bytes, hints: Hints) -> Cells:
    name, top, grid = choose_sheet(raw, hints.sheet)
    numbers = [number for number, row in enumerate(grid, top + 1) if any(cell != "" for cell in row)]
    rows = [grid[number - top - 1] for number in numbers]
    head = [[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    start, has_header = locate(head, hints) if head else (0, False)
    body = start + has_header
    if body >= len(rows):
        raise ValueError(f"sheet {name!r} has no rows of data")
    stored = list(zip(*rows[body:], strict=True))
    cells, kept_columns, kept_rows = without_blanks(
        head[start] if has_header else [],
        [column_text(column) for column in stored],
        lambda row: f"row {numbers[body + row]}",
    )
    cells.sheet = name
    cells.stored = lambda j: [stored[kept_columns[j]][i] for i in kept_rows]
    return cells


def choose_sheet(raw: bytes, wanted: str | int | None) -> tuple[str, int, list[list[Any]]]:
    """The sheet's name, the number of blank rows above its cells, and the cells."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with reading("a workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        by_position = {str(i): name for i, name in enumerate(book.sheet_names)}
        chosen = wanted if wanted in book.sheet_names else by_position.get(str(wanted))
        if chosen is None:
            raise ValueError(f"there is no sheet {wanted!r}; the sheets are {book.sheet_names}")
        names = [str(chosen)]
    with reading("a workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about merged cells, which are not used
        sheets = {name: book.get_sheet_by_name(name) for name in names}
        grids = {name: sheet.to_python() for name, sheet in sheets.items()}
    if not names:
        raise ValueError("the workbook has no visible sheet; give --sheet")
    # Notes and summaries are far smaller than the table that they describe.
    sizes = {name: sum(len(row) - row.count("") for row in grid) for name, grid in grids.items()}
    name, *rivals = [name for name in names if 4 * sizes[name] >= max(sizes.values())]
    if rivals:
        name = max(sizes, key=sizes.__getitem__)
        warnings.warn(f"read sheet {name!r}, the largest of {names}; --sheet picks another", stacklevel=2)
    return name, (sheets[name].start or (0, 0))[0], grids[name]


def cell_text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def column_text(column: tuple[Any, ...]) -> pa.Array:
    """Cells as text, so that numbers typed as text and stray words are judged as they are in a CSV file."""
    texts = map(cell_text, column)
    # A stored 1.234 must not pass for a thousand where other cells were typed with decimal commas.
    return pa.array(
        [
            text + "0" if text[-4:-3] == "." and text is not cell and LIKE_THOUSANDS.fullmatch(text) else text
            for cell, text in zip(column, texts, strict=True)
        ],
        pa.string(),
    )
