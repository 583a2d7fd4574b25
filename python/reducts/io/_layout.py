"""Find the table in a grid of text: titles above it, its header, blank rows and columns."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ._cells import LABEL_NAMES, Cells, Hints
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

    def is_wordy(i: int) -> bool:
        return 2 * words(i) > sum(rows[i][j] not in gaps for j in numeric)

    def recurs(i: int, j: int) -> bool:
        return any(row[j] == rows[i][j] for row in rows[i + 1 :])

    def is_header(i: int) -> bool:
        if is_wordy(i):
            return True
        texts = [j for j, cell in enumerate(rows[i]) if j not in numeric and cell not in gaps]
        recurring = sum(recurs(i, j) for j in texts)
        if not numeric:
            return 2 * recurring <= len(texts)
        if not recurring and any(rows[i][j].lower() in LABEL_NAMES for j in texts):
            return True
        numbered = [[as_float(row[j]) for row in rows[i:]] for j in numeric if is_quantity(rows[i][j])]
        positions = [judged[j] for j in numeric if is_quantity(rows[i][j])]
        return not recurring and are_names(np.array(numbered).T, positions, bool(texts or words(i)))

    def is_title(i: int) -> bool:
        """Whether a row with fewer cells than the table has stands above it, and is not a row with gaps."""
        if len(head[i]) < len(head[-1]) - 1 and 2 * filled[i] <= width:
            return True
        lone = filled[i] == 1 and width > 2
        return lone and not any(is_quantity(cell) or recurs(i, j) for j, cell in enumerate(rows[i]) if cell)

    start = 0
    for i in range(1, min(len(head) - 1, HEAD_ROWS // 4)):
        # Whatever stands above a fuller row of names is a title, a note or a row of group names.
        named = is_wordy(i) or (is_title(i - 1) and is_header(i))
        if named and filled[i] > max(filled[:i]) and filled[i] >= width - 1:
            start = i
        elif 2 * filled[i] > width and not words(i) and filled[i] <= max(filled[:i]):
            break
    while start < len(head) - 1 and is_title(start):
        start += 1
    return start, is_header(start) if hints.header is None else hints.header


def is_quantity(cell: str) -> bool:
    return len(cell) < 50 and QUANTITY.fullmatch(cell) is not None


def as_float(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def are_names(numbers: np.ndarray, positions: list[int], beside_words: bool) -> bool:
    """Whether the first row of numbers names the rest: years, wavelengths, or a saved array's 0, 1, 2."""
    if len(positions) < (2 if beside_words else 3) or len(numbers) < 2:
        return False
    first, rest = numbers[0], numbers[1:]
    if np.array_equal(first, np.subtract(positions, positions[0])):
        return True

    def ordered(row: np.ndarray) -> bool:
        return bool((row[1:] > row[:-1]).all() or (row[1:] < row[:-1]).all())

    with np.errstate(all="ignore"):
        low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
        far = np.mean((first > 2 * high - low) | (first < 2 * low - high)) >= 0.9
    if far and beside_words and len(rest) >= 10:
        return True
    singular = len(first) > 7 and not any(map(ordered, rest))
    return ordered(first) and bool(singular or (far and (beside_words or len(rest) >= 20)))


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
