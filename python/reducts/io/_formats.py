"""Tell a file's format, by its content where that is certain, and hand it to its reader."""

import gzip
import re
from dataclasses import replace
from pathlib import Path

import charset_normalizer

from reducts._extras import needs_extra

from ._arff import read_arff
from ._arrays import read_matlab, read_parquet, read_svmlight
from ._cells import Cells, Hints, reading
from ._delimited import read_delimited
from ._excel import read_workbook

ARFF = re.compile(rb"(?:[^\S\n]*(?:%.*)?\n)*[^\S\n]*@(?:relation|attribute)\s", re.IGNORECASE)
SVMLIGHT = re.compile(rb"^[-+.,\deE]*[ \t]+(?:qid:\d+[ \t]+)?\d+:[-+.\d]", re.MULTILINE)
NOT_SVMLIGHT = re.compile(rb"^[^#\n]*?(?:[^-+.,:\deEqid#\s]|[ \t][^:#\s]+\s|:\d+:)", re.MULTILINE)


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
        text, encoding = to_utf8(raw, hints.encoding)
        if ARFF.match(text):
            return read_arff(text.decode())
        if (
            hints.delimiter is None
            and SVMLIGHT.search(text, 0, 4000)
            and not NOT_SVMLIGHT.search(text, 0, 4000)
        ):
            return read_svmlight(text)
        return replace(read_delimited(text, hints), encoding=encoding)


def to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as Arrow takes it, with every line ending in a line feed, and the file's encoding."""
    if encoding is None:
        # Left to choose among all code pages, the library takes a table's few accents for another script.
        match = charset_normalizer.from_bytes(
            raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, preemptive_behaviour=False
        ).best()
        if match is None:
            raise ValueError("the file is no known format, or text in another encoding; give --encoding")
        encoding = "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding
    if encoding != "utf_8" or not raw.isascii():  # the usual file needs no copy
        with reading(f"{encoding} text"):
            raw = raw.decode(encoding).removeprefix("\ufeff").encode()
    return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in raw else raw, encoding
