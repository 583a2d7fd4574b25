"""Decide what a column of text holds: numbers, dates, true and false, or categories."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reducts._cells import MOST_CODES, STRAY_SHARE

from ._dates import written_dates
from ._numbers import is_whole, plain_numbers, written_numbers
from ._text import misspelling, tidy

PROBE_ROWS = 200
NULL = pa.scalar(None, pa.string())
MAX_STRAY_WORDS = 5
MAX_SPELL_CHECKED = 50  # more levels than this are free text
DIGIT = re.compile(r"[0-9]")
CODE = re.compile(r"0|-?[1-9][0-9]{0,14}")
AS_CATEGORIES = "or read the column as categories with --categorical"


class Typist:
    """Gives types to one file's columns."""

    def __init__(self, gaps: list[str], decimal: str | None, place: Callable[[int], str]) -> None:
        self.gaps = set(gaps)
        self.gap_array = pa.array(gaps, pa.string())
        self.gap_is_number = any(re.match(r"[-+]?\.?\d|[-+]?inf", gap, re.IGNORECASE) for gap in gaps)
        self.decimal = decimal
        self.place = place

    def column(self, name: str, cells: Any, kind: str | None) -> Any:
        """`kind` is what the file or the user declares."""
        if kind == "category":
            return Levels(cells, self.gaps).categories()
        numbers = self.plain(cells)
        return self.written(name, Levels(cells, self.gaps), kind) if numbers is None else numbers

    def plain(self, cells: Any) -> np.ndarray | None:
        """Bare numbers, with gaps or without. A cast that fails is slow, so a few cells go first."""
        first = cells[0].as_py()
        if first[:1].isalpha() and first not in self.gaps and not first.lower().startswith("inf"):
            return None
        head = cells[:PROBE_ROWS] if len(cells) > 10 * PROBE_ROWS else None
        for prepare in (lambda cells: cells, self.blanked, self.trimmed)[self.gap_is_number :]:
            if head is None or plain_numbers(prepare(head), self.decimal) is not None:
                numbers = plain_numbers(prepare(cells), self.decimal)
                if numbers is not None:
                    return numbers
        return None

    def blanked(self, cells: Any) -> Any:
        return pc.if_else(pc.is_in(cells, self.gap_array), NULL, cells)

    def trimmed(self, cells: Any) -> Any:
        return self.blanked(pc.utf8_trim_whitespace(cells))

    def written(self, name: str, levels: "Levels", kind: str | None) -> Any:
        def refuse(level: int, problem: str) -> NoReturn:
            place = self.place(int(np.argmax(levels.codes == level)))
            raise ValueError(f"column {name!r}, {place}: {levels.texts[level][:60]!r} {problem}")

        def spell_checked() -> pd.Categorical:
            if len(texts) <= MAX_SPELL_CHECKED and (pair := misspelling(texts, levels.counts.tolist())):
                rare, usual = pair
                refuse(
                    rare, f"looks like {texts[usual]!r}; spell them alike, or keep both with --categorical"
                )
            return levels.categories()

        texts = levels.texts
        if not texts:
            return np.full(len(levels.codes), np.nan)
        if len(texts) < MOST_CODES and {text.lower() for text in texts} <= {"true", "false"}:
            truth = np.array([text.lower() == "true" for text in texts])[levels.codes]
            return pd.arrays.BooleanArray(truth, levels.codes < 0) if levels.codes.min() < 0 else truth
        if kind != "number" and not any(map(DIGIT.search, texts)):
            return spell_checked()
        values, ambiguous = written_numbers(texts, self.decimal)
        if kind == "number" or levels.nearly_all(
            ~np.isnan(values), fractions=(values > np.floor(values)).any()
        ):
            what, doubt = "number", "could have a decimal or a thousands mark; give --decimal"
        else:
            values, ambiguous = written_dates(texts)
            what, doubt = "date", "could have its day or its month first; write dates as YYYY-MM-DD"
        unread = pd.isna(values)
        if what == "date" and not levels.nearly_all(~unread):
            return spell_checked()
        if unread.any():
            refuse(
                int(np.argmax(unread)),
                f"is not a {what} like the others; mend it, name it with --missing, {AS_CATEGORIES}",
            )
        if ambiguous is not None:
            refuse(ambiguous, f"{doubt}, {AS_CATEGORIES}")
        column = pd.api.extensions.take(values, levels.codes, allow_fill=True)
        return column.astype(np.int64) if what == "number" and is_whole(column) else column


class Levels:
    """A column's distinct texts, tidied, in order of appearance. A missing cell has the code -1."""

    def __init__(self, cells: Any, gaps: set[str]) -> None:
        encoded = pc.dictionary_encode(cells)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        known: dict[str, int] = {}
        texts = map(tidy, encoded.dictionary.to_pylist())
        codes = np.array([-1 if text in gaps else known.setdefault(text, len(known)) for text in texts])
        self.texts = list(known)
        self.codes = codes[encoded.indices.to_numpy()]
        self.counts = np.bincount(self.codes + 1, minlength=len(known) + 1)[1:]

    def nearly_all(self, read: np.ndarray, fractions: bool = False) -> bool:
        """Whether the levels that were not read are strays, rather than the "5more" of 2, 3, 4, 5more."""
        good, stray = self.counts[read].sum(), self.counts[~read].sum()
        if stray <= max(1, STRAY_SHARE * (good + stray)):
            return bool(good > stray)
        words = (~read).sum()
        return bool(words <= MAX_STRAY_WORDS if read.sum() > MOST_CODES else fractions and words == 1)

    def categories(self) -> pd.Categorical:
        texts = tuple(self.texts)
        dtype, ranks = (remembered_order if len(texts) <= MOST_CODES else order_of)(texts)
        return pd.Categorical.from_codes(ranks[self.codes], dtype=dtype, validate=False)


def order_of(texts: tuple[str, ...]) -> tuple[pd.CategoricalDtype, np.ndarray]:
    """The sorted levels and each text's rank in them, then -1 for a gap."""
    # Codes such as 0 and 1 come back as numbers, unless that would merge 7 with 007.
    levels = np.array(texts, dtype=object).astype(np.int64 if all(map(CODE.fullmatch, texts)) else object)
    order = np.argsort(levels)
    return pd.CategoricalDtype(levels[order]), np.append(np.argsort(order), -1)


remembered_order = lru_cache(maxsize=1024)(order_of)  # the columns of a wide table share their levels
