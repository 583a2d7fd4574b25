"""Numbers as people write them: decimal commas, thousands marks, brackets and units."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SAMPLE_CELLS = 50_000
MAX_UNIT_LEVELS = 10  # so few values with letters after them ("2a", "4wd") are codes
EXACT_INTEGERS = 2**53

PARTS = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])?(?P<currency>[$€£¥₹] ?)?(?P<inner>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?(?:[eE][-+]?[0-9]+)?)"
    r"(?P<minus>-)?(?P<unit> ?(?:[%$€£¥₹]|°?[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?|°))?(?(open)\))"
)


def spelling(mark: str, other: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other}' ][0-9]{{3}})+"
    return rf"(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


SPELLINGS = {".": re.compile(spelling(".", ",")), ",": re.compile(spelling(",", "."))}
TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


def decimal_mark(columns: Sequence[Any]) -> str | None:
    """The mark that the first rows show, if they show just one."""
    columns = columns[:: max(1, len(columns) // 500)]
    rows = SAMPLE_CELLS // len(columns)
    sample = pa.chunked_array([column[:rows] for column in columns], pa.string()).combine_chunks()
    fits = {
        mark: pc.match_substring_regex(sample, rf"^[^\pL\pN.,]*{pattern.pattern}[^\pL\pN.,]*$")
        for mark, pattern in SPELLINGS.items()
    }
    point, comma = (pc.any(pc.and_not(fits[a], fits[b])).as_py() for a, b in (".,", ",."))
    return None if point == comma else "." if point else ","


def plain_numbers(cells: Any, mark: str | None) -> np.ndarray | None:
    """The fast path: every cell is a bare number or null. Arrow rounds correctly."""
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        values = np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if is_whole(values):
        return values.astype(np.int64)
    if abs(values[0]) >= EXACT_INTEGERS and not cells.null_count:
        try:
            return np.asarray(cells.cast(pa.int64()))
        except pa.ArrowInvalid:
            pass
    return values


def is_whole(values: np.ndarray) -> bool:
    return bool(
        len(values)
        and float(values[0]).is_integer()
        and (values == np.rint(values)).all()
        and np.abs(values).max() < EXACT_INTEGERS
    )


def written_numbers(levels: Sequence[str], file_mark: str | None) -> tuple[np.ndarray, int | None]:
    """Each level's value, NaN if it is no number; and a level that could be either of two numbers."""
    values = np.full(len(levels), np.nan)
    parsed = {
        i: match for i, text in enumerate(levels) if len(text) < 400 and (match := PARTS.fullmatch(text))
    }
    units = {
        i: (match["currency"] or "").strip() + (match["unit"] or "").strip() for i, match in parsed.items()
    }
    unit = max(counts := Counter(units.values()), key=counts.__getitem__, default="")
    if unit[-1:].isalpha() and len(levels) <= MAX_UNIT_LEVELS:
        unit = ""
    readings = {
        i: {
            mark: float(match["digits"].translate(TO_PLAIN[mark]))
            for mark, pattern in SPELLINGS.items()
            if pattern.fullmatch(match["digits"])
        }
        for i, match in parsed.items()
        if units[i] == unit
    }
    shown = {mark for reading in readings.values() if len(reading) == 1 for mark in reading}
    mark = file_mark if not shown else shown.pop() if len(shown) == 1 else None
    ambiguous = None
    for i, reading in readings.items():
        if len(set(reading.values())) > 1 and mark is None:
            ambiguous = i if ambiguous is None else ambiguous
        if reading:
            match = parsed[i]
            negative = match["open"] or match["sign"] == "-" or match["inner"] or match["minus"]
            values[i] = (-1 if negative else 1) * reading.get(mark or ".", next(iter(reading.values())))
    for i, text in enumerate(levels):
        if text.lower().lstrip("+-") in ("inf", "infinity") and text[1] not in "+-":
            values[i] = float(text)
    return values, ambiguous
