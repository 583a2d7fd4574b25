"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import os
import re
from typing import Any

import numpy as np
import pyarrow as pa

from ._cells import Cells, check_sparse_size
from ._text import tidy

NAME = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{,]+"""
ATTRIBUTE = re.compile(rf"({NAME})\s*(?:\{{\s*({NAME})?.*|\s([a-zA-Z]+).*)")
KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "category", "date": "date"}


def read_arff(text: str) -> Cells:
    stripped = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    cells = Cells([], [])
    zeros: list[str] = []  # what a sparse row means by leaving a column out
    declared: dict[str, str] = {}
    # The header is read here, as liac-arff knows neither KEEL's nor dates, and truncates an "integer".
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@data":
            break
        if keyword in ("@relation", "@inputs", "@input", "@outputs", "@output"):
            declared[keyword.rstrip("s")] = rest
            continue
        match = ATTRIBUTE.fullmatch(rest) if keyword == "@attribute" else None
        kind = match and (KINDS.get(match[3].lower()) if match[3] else "category")
        if not match or not kind:
            raise ValueError(
                f"line {number} is neither @data nor an @attribute of type numeric, nominal, string or date: "
                f"{line[:60]!r}"
            )
        cells.kinds[len(cells.names)] = kind
        cells.names.append(tidy(unquoted(match[1])))
        zeros.append(unquoted(match[2].rstrip("}")) if match[2] else "0")
    rows = list(lines)
    if not rows or not cells.names:
        raise ValueError("the file needs @attribute lines, then @data, then rows of data")
    cells.columns = read_rows(rows, zeros)
    numbers = [number for number, _ in rows]
    cells.place = lambda row: f"line {numbers[row]}"
    cells.targets = keel_targets(declared.get("@output", ""), cells.names) or meka_targets(
        declared.get("@relation", ""), cells.names
    )
    return cells


def read_rows(rows: list[tuple[int, str]], zeros: list[str]) -> list[Any]:
    import arff

    sparse = rows[0][1].startswith("{")
    if sparse:
        check_sparse_size(len(rows), len(zeros))
    header = ["@relation r", *(f"@attribute a{j} string" for j in range(len(zeros))), "@data"]
    parsed: list[Any] = []
    try:
        source = [*header, *(line for _, line in rows)]
        for row in arff.load(source, return_type=arff.LOD_GEN if sparse else arff.DENSE_GEN)["data"]:
            parsed.append(row)
    except Exception as error:
        number, line = rows[len(parsed)]
        raise ValueError(f"line {number} is not a row of {len(zeros)} values: {line[:60]!r}") from error
    if not sparse:
        return [pa.array(column, pa.string()).fill_null("?") for column in zip(*parsed, strict=True)]
    given: list[dict[int, str | None]] = [{} for _ in zeros]
    for i, row in enumerate(parsed):
        for j, value in row.items():
            given[j][i] = value
    columns = []
    for zero, values in zip(zeros, given, strict=True):
        codes = np.zeros(len(rows), dtype=np.int32)
        codes[list(values)] = np.arange(1, len(values) + 1)
        columns.append(pa.array([zero, *values.values()], pa.string()).fill_null("?").take(codes))
    return columns


def unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name.startswith(("'", '"')) else name


def keel_targets(outputs: str, names: list[str]) -> list[int]:
    wanted = [tidy(unquoted(name)) for name in re.findall(NAME, outputs)]
    for name in wanted:
        if name not in names:
            raise ValueError(f"@outputs names {name!r}, which no @attribute declares")
    return [names.index(name) for name in dict.fromkeys(wanted)]


def meka_targets(relation: str, names: list[str]) -> list[int]:
    """MEKA's `-C n` in the relation's name says that the first n columns are labels, or the last if n < 0."""
    match = re.search(r":\s*-C (-?)(\d{1,9})\b", relation)
    if not match or not 0 < int(match[2]) < len(names):
        return []
    count = int(match[2])
    # Files rewritten for Mulan keep the note but have the labels last, where their names give them away.
    prefix = os.path.commonprefix(names[-count:])  # noqa: RUF071 (names, not paths)
    moved = count > 1 and len(prefix) > 1 and not any(name.startswith(prefix) for name in names[:-count])
    moved = moved and len(os.path.commonprefix(names[:count])) < 2  # noqa: RUF071
    return list(range(len(names) - count, len(names)) if match[1] or moved else range(count))
