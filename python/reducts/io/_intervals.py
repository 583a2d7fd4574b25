"""Join the columns `NAME_lo` and `NAME_hi` into one column of intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd


def pair_up(names: Sequence[str]) -> list[tuple[str, list[int]]]:
    """Each resulting column's name and its one or two sources. A pair stands where its first column did."""
    position = {name: j for j, name in enumerate(names)}
    columns = []
    for j, name in enumerate(names):
        if not name.endswith(("_lo", "_hi")):
            columns.append((name, [j]))
            continue
        ends = [name[:-3] + "_lo", name[:-3] + "_hi"]
        for end in ends:
            if end not in position:
                raise ValueError(
                    f"column {name!r} has no {end!r} to make an interval with; add or rename one"
                )
        if j == min(position[end] for end in ends):
            columns.append((name[:-3], [position[end] for end in ends]))
    if len(columns) == len(names):
        raise ValueError("intervals were asked for, but no two columns are named NAME_lo and NAME_hi")
    return columns


def join(name: str, ends: Sequence[Any], place: Callable[[int], str]) -> pd.arrays.IntervalArray:
    if not all(pd.api.types.is_numeric_dtype(end) for end in ends):
        raise ValueError(f"column {name!r} has ends that are not numbers")
    lower, upper = (pd.Series(end).to_numpy(float, na_value=np.nan) for end in ends)
    for row in np.flatnonzero(lower > upper)[:1]:
        raise ValueError(
            f"column {name!r}, {place(row)}: the lower end {lower[row]} is above the upper end {upper[row]}"
        )
    for row in np.flatnonzero(np.isnan(lower) != np.isnan(upper))[:1]:
        raise ValueError(f"column {name!r}, {place(row)}: one end is missing; give both ends or neither")
    return pd.arrays.IntervalArray.from_arrays(lower, upper, closed="both")
