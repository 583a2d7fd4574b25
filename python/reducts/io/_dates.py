"""Dates as people write them."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].*)?")
WRITTEN = re.compile(r"(?:\d{1,4}[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]|[A-Za-z]{3,9} \d\d?, )\d{1,4}(?: .*)?")
DAYS = (
    *("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)
TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def written_dates(levels: Sequence[str]) -> tuple[np.ndarray, int | None]:
    """Each level's moment, NaT if it is no date; and a level whose day and month could be swapped."""
    texts = pd.Index(levels, dtype=object)
    shaped = [text for text in levels[:100] if ISO.fullmatch(text) or WRITTEN.fullmatch(text)]
    forms = dict.fromkeys(form for text in shaped[:3] for form in forms_of(text))
    if not forms:
        return np.full(len(levels), np.datetime64("NaT", "us")), None
    texts = texts.where(texts.str.len() >= 6, "")  # pandas takes "2020", "now" and "today" for dates
    readings = [
        pd.to_datetime(texts, format=form, errors="coerce", utc=True).tz_localize(None).to_numpy()
        for form in forms
    ]
    best, *others = sorted(readings, key=lambda values: np.isnat(values).sum())
    for other in others:
        differing = np.flatnonzero(~np.isnat(best) & (best != other))
        if len(differing) and np.array_equal(np.isnat(best), np.isnat(other)):
            return best, int(differing[0])
    return best, None


def forms_of(text: str) -> list[str]:
    if ISO.fullmatch(text):
        return ["ISO8601"]
    return [
        day + time for day in DAYS for time in TIMES if (":" in text) == bool(time) and fits(text, day + time)
    ]


def fits(text: str, form: str) -> bool:
    try:
        datetime.strptime(text, form)
    except ValueError:
        return False
    return True
