"""One column of any type as floats: numbers, category codes or interval ends."""

import datetime
import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Text that spells numbers is taken for codes, unless it has fractions or more levels than this.
MOST_CODES = 20
# Words in at most this share of a column's cells are strays among numbers.
STRAY_SHARE = 0.1


class Cells(NamedTuple):
    values: Floats
    # What each code stands for, in a categorical column.
    levels: Sequence[Any] | None = None
    # The upper ends, in an interval column.
    upper: Floats | None = None


def is_missing(value: Any) -> bool:
    """None, NaN, NaT and pandas' NA, whose comparisons give no bool."""
    equal = value == value
    return value is None or not isinstance(equal, bool | np.bool_) or not equal


def factorize(values: NDArray[Any], what: str) -> tuple[Floats, list[Any]]:
    """Codes, NaN where missing, and their levels in order of appearance."""
    items = values.tolist()
    try:
        distinct = dict.fromkeys(items)
    except TypeError as error:
        raise TypeError(f"in {what}, each argument must be a string or a real number ({error})") from None
    levels = [level for level in distinct if not is_missing(level)]
    codes = dict.fromkeys(distinct, math.nan) | {level: float(code) for code, level in enumerate(levels)}
    return np.fromiter(map(codes.__getitem__, items), float, len(items)), levels


def recode(codes: Floats, per_level: Iterable[Any]) -> Floats:
    """Each code's entry in `per_level`; missing values stay missing."""
    return np.array([*per_level, math.nan], float)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def from_array(values: NDArray[Any], name: str, categorical: bool) -> Cells:
    kind = values.dtype.kind
    if kind == "c":
        raise TypeError(f"column '{name}' holds complex numbers; give their parts as two columns")
    if kind in "mM":
        elapsed = values - np.datetime64(0, "s") if kind == "M" else values
        return Cells(elapsed / np.timedelta64(1, "s"))
    if kind in "fiu" and not categorical:
        return Cells(values.astype(float))
    codes, levels = factorize(values, f"column '{name}'")
    return Cells(codes, levels) if categorical else from_levels(codes, levels, name)


def from_levels(codes: Floats, levels: Sequence[Any], name: str) -> Cells:
    """Decides whether the objects or text behind `codes` are numbers, intervals or categories."""
    if levels and all(hasattr(level, "left") and hasattr(level, "right") for level in levels):
        lower, upper = (
            [_number(getattr(level, end)) or 0.0 for level in levels] for end in ("left", "right")
        )
        return Cells(recode(codes, lower), upper=recode(codes, upper))
    if all(isinstance(level, bool | np.bool_) for level in levels):
        return Cells(codes, levels)
    parsed = [_number(level) for level in levels]
    found = [number for number in parsed if number is not None]
    measured = len(found) > MOST_CODES or any(
        not number.is_integer() and number == number for number in found
    )
    if len(found) == len(levels):
        spelled = any(isinstance(level, str | bytes) for level in levels)
        return Cells(recode(codes, found)) if measured or not spelled else Cells(codes, levels)
    if found:
        is_word = recode(codes, [number is None for number in parsed])
        words, known = int(np.nansum(is_word)), int(np.count_nonzero(is_word == is_word))
        few_kinds = len(levels) - len(found) <= max(1, STRAY_SHARE * len(found))
        if few_kinds and (measured or words <= max(STRAY_SHARE * known, float(known > 2))):
            row = int(np.flatnonzero(is_word == 1)[0])
            raise ValueError(
                f"column '{name}' holds numbers, but row {row} has {levels[int(codes[row])]!r}; correct it, "
                f"make it a missing value, or pass categorical=[{name!r}]"
            )
    return Cells(codes, levels)


def _number(value: Any) -> float | None:
    """A value as a number, with times in seconds; None if it is not one."""
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=value.tzinfo or datetime.timezone.utc).timestamp()
    if isinstance(value, datetime.date):
        return _number(datetime.datetime.combine(value, datetime.time()))
    if isinstance(value, datetime.time):
        return _number(datetime.datetime.combine(datetime.date(1970, 1, 1), value))
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    # Python would read "1_0" as ten, and "inf" may well be a word.
    if isinstance(value, str) and ("_" in value or value.strip("+- ").isalpha()):
        return None
    try:
        return float(value) if isinstance(value, str | bytes | numbers.Number | np.bool_) else None  # type: ignore[arg-type]
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return None
