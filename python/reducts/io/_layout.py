"""Find the table in a grid of text: titles above it, its header, blank rows and columns."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ._cells import Cells, Hints
from ._text import tidy

Row = Sequence[str]

HEAD_ROWS = 200  # rows that the layout is judged on
EDGE = 50  # and columns, from each side
QUANTITY = re.compile(r"[-+($€£¥ ]*[.,]?\d[-+\d.,'/: eETZ]*[%)$€£¥ ]*")


def locate(head: Sequence[Row], hints: Hints) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    gaps = set(hints.gaps)
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    width, longest = sorted(filled)[len(head) // 2], max(map(len, head))
    judged = [j for j in range(longest) if j < EDGE or j >= longest - EDGE]
    rows = [[tidy(row[j]) if j < len(row) else "" for j in judged] for row in head]
    numeric = []
    for j in range(len(judged)):
        known = [row[j] for row in rows[len(rows) // 2 :] if row[j] not in gaps]
        if 2 * sum(map(is_quantity, known)) > len(known):
            numeric.append(j)

    def words(i: int) -> int:
        return sum(rows[i][j] not in gaps and not is_quantity(rows[i][j]) for j in numeric)

    def is_header(i: int) -> bool:
        if 2 * words(i) > len(numeric):
            return True
        first = rows[i]
        texts = [j for j, cell in enumerate(first) if j not in numeric and cell not in gaps]
        recurring = sum(any(row[j] == first[j] for row in rows[i + 1 :]) for j in texts)
        if not numeric:
            return 2 * recurring <= len(texts)
        if recurring:
            return False
        # Numbers can be names: years, wavelengths, or the 0, 1, 2 of a saved array.
        names = [first[j] for j in numeric if is_quantity(first[j])]
        if not texts and not words(i):
            return len(names) > 2 and names == [str(judged[j] - judged[numeric[0]]) for j in numeric]
        return bool(texts and words(i)) or (
            is_ordered(names) and not is_ordered([rows[-1][j] for j in numeric if is_quantity(first[j])])
        )

    def is_title(i: int) -> bool:
        """Whether a row with fewer cells than the table has stands above it, and is not a row with gaps."""
        if len(head[i]) < len(head[-1]) - 1 and 2 * filled[i] <= width:
            return True
        return filled[i] == 1 and width > 2 and not any(map(is_quantity, rows[i]))

    start = 0
    for i in range(1, min(len(head) - 1, HEAD_ROWS // 4)):
        # Whatever stands above a fuller row of names is a title, a note or a row of group names.
        named = 2 * words(i) > len(numeric) or (is_title(i - 1) and is_header(i))
        if named and filled[i] > max(filled[:i]) and filled[i] >= width - 1:
            start = i
        elif 2 * filled[i] > width and not words(i) and filled[i] <= max(filled[:i]):
            break
    while start < len(head) - 1 and is_title(start):
        start += 1
    return start, is_header(start) if hints.header is None else hints.header


def is_quantity(cell: str) -> bool:
    return len(cell) < 50 and QUANTITY.fullmatch(cell) is not None


def is_ordered(cells: Row) -> bool:
    try:
        steps = [float(b) - float(a) for a, b in pairwise(cells)]
    except ValueError:
        return False
    return len(steps) > 1 and (min(steps) > 0 or max(steps) < 0)


def without_blanks(
    header: Row, columns: list[Any], place: Callable[[int], str]
) -> tuple[Cells, list[int], np.ndarray]:
    """The table less its blank rows and nameless blank columns, and which columns and rows stayed."""
    names = [tidy(name) for name in header] + [""] * (len(columns) - len(header))
    kept = [j for j, column in enumerate(columns) if names[j] or not is_blank(column).all()]
    blank = np.ones(len(columns[0]), dtype=bool)
    for j in kept:
        blank &= is_blank(columns[j])
        if not blank.any():
            break
    rows = np.flatnonzero(~blank)
    cells = Cells(
        [names[j] for j in kept],
        [columns[j].take(rows) if blank.any() else columns[j] for j in kept],
        lambda row: place(int(rows[row])),
    )
    return cells, kept, rows


def is_blank(column: Any) -> np.ndarray:
    return np.asarray(pc.binary_length(pc.utf8_trim_whitespace(column))) == 0
