"""Tell a file's format, by its content where that is certain, and hand it to its reader."""

import gzip
import re
from pathlib import Path

import charset_normalizer

from reducts._extras import needs_extra

from ._arff import read_arff
from ._arrays import read_matlab, read_parquet, read_svmlight
from ._cells import Cells, Hints, reading
from ._delimited import read_delimited
from ._excel import read_workbook

ARFF = re.compile(r"(?:[^\S\n]*(?:%.*)?\n)*[^\S\n]*@(?:relation|attribute)\s", re.IGNORECASE)
SVMLIGHT = re.compile(r"^[-+.,\deE]* +(?:qid:\d+ +)?(?:\d+:[-+.\deE]+ *)+(?:#.*)?$", re.MULTILINE)
NOT_SVMLIGHT = re.compile(r"^[^#\n]*?[^-+.,:\deEqid#\s]", re.MULTILINE)


def read_cells(path: Path, hints: Hints) -> Cells:
    raw = path.read_bytes()
    if raw.startswith(b"\x1f\x8b"):
        with reading("gzip"):
            raw = gzip.decompress(raw)
    with needs_extra("cli"):
        if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return read_workbook(raw, hints)
        if hints.sheet is not None:
            raise ValueError("sheet is given, but the file is not a workbook")
        if raw.startswith(b"PAR1") and (raw.endswith(b"PAR1") or path.suffix.lower() == ".parquet"):
            return read_parquet(raw)
        if raw.startswith(b"MATLAB ") and raw[126:128] in (b"IM", b"MI"):
            return read_matlab(raw)
        text = decode(raw, hints.encoding)
        del raw
        if ARFF.match(text):
            return read_arff(text)
        if hints.delimiter is None and is_svmlight(text):
            return read_svmlight(text)
        return read_delimited(text, hints)


def is_svmlight(text: str) -> bool:
    head = text[:4000].replace("\t", " ").rstrip("0123456789:+-.eE")
    return bool(SVMLIGHT.search(head or text[:4000])) and not NOT_SVMLIGHT.search(head)


def decode(raw: bytes, encoding: str | None) -> str:
    """The text, with every line ending in a line feed."""
    if encoding is None:
        # Left to choose among all code pages, the library takes a table's few accents for another script.
        match = charset_normalizer.from_bytes(
            raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, preemptive_behaviour=False
        ).best()
        if match is None:
            raise ValueError("the file is no known format, or text in another encoding; give --encoding")
        text = str(match)
    else:
        with reading(f"{encoding} text"):
            text = raw.decode(encoding).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
