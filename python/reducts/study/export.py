"""Tables as CSV and LaTeX in which users' names stay text."""

import math
from typing import Any

import pandas as pd

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*-`"}  # These join a preceding \\, or form ligatures.
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def to_csv(frame: pd.DataFrame) -> str:
    """CSV with an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = frame.replace(_FORMULA, "'", regex=True)
    safe.columns = frame.columns.str.replace(_FORMULA, "'", regex=True)
    return safe.to_csv(index=False, lineterminator="\r\n")


def to_latex(frame: pd.DataFrame) -> str:
    """A table for the booktabs and longtable packages."""
    alignment = "".join("r" if dtype.kind in "fiu" else "l" for dtype in frame.dtypes)
    header, *rows = (
        " & ".join(cell.translate(_LATEX) if isinstance(cell, str) else number(cell) for cell in row) + r" \\"
        for row in [frame.columns, *frame.itertuples(index=False)]
    )
    start = [rf"\begin{{longtable}}{{{alignment}}}", r"\toprule", header, r"\midrule", r"\endhead"]
    return "\n".join([*start, *rows, r"\bottomrule", r"\end{longtable}", ""])


def number(value: Any) -> str:
    """A cell for people to read: three decimals, or more for a tiny time or p-value. A gap is blank."""
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if math.isnan(value):
        return ""
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"
