"""Text with a row on each line: CSV, TSV, and cells set apart by blanks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
from pyarrow import csv as arrow_csv

from ._arrow import arrow_reader
from ._cells import Cells, Hints
from ._layout import HEAD_ROWS, locate, without_blanks

HEAD_CELLS = 100_000
SAMPLE_CHARACTERS = 4_000
FILLER = re.compile(r"\s*(?:(?:```\w*|\x1a)\s*)?")  # a blank line, a code fence, DOS's end of file
COMMENT = re.compile(r"#(?:[ #].*)?\n?")
SEPARATOR_LINE = re.compile(rb'"?sep=([ \t,;|:^~])"?\n')

Record = tuple[int, list[str]]  # the line that it starts on, and its cells


def read_delimited(text: bytes, hints: Hints) -> Cells:
    declared = SEPARATOR_LINE.match(text)
    if declared:
        text = text[declared.end() - 1 :]
    delimiter = hints.delimiter or (declared[1].decode() if declared else find_delimiter(text))
    text = without_padding(text, delimiter)
    head = read_head(text, delimiter, hints)
    start, has_header = locate([cells for _, cells in head], hints)
    header, body = (head[start][1], head[start + 1 :]) if has_header else ([], head[start:])
    if not body:
        raise ValueError("the file has no rows of data")
    first_line = body[0][0]
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    if has_header and len(header) == width - 1 and all(cells[-1].strip() for _, cells in body):
        header = ["", *header]  # R writes no name over its row names
        if len({cells[0] for _, cells in body}) < len(body):
            raise wrong_width(first_line, width, width - 1, delimiter)
    if any(name.strip() for name in header[width:]):
        raise wrong_width(first_line, width, len(header), delimiter)
    if has_header and any(cell.strip() for _, cells in body for cell in cells[len(header) : width]):
        raise wrong_width(first_line, width, len(header), delimiter)

    def rows() -> Iterator[Record]:
        for line, cells in records(text, delimiter, first_line, strict=True):
            if len(cells) == width:
                yield line, cells
            elif not is_filler(delimiter.join(cells), delimiter):
                raise wrong_width(line, len(cells), width, delimiter)

    try:
        table = split_rows(text, first_line, delimiter, width)
    except pa.ArrowInvalid as error:
        all(rows())  # raises, and knows the line
        raise ValueError(f"the file cannot be read as CSV: {error}") from error
    if b'"' in text and table.num_rows < text.count(b"\n") + (not text.endswith(b"\n")) - (first_line - 1):
        all(rows())  # an unclosed quote swallows lines, and Arrow lets it
    cells, _, _ = without_blanks(
        header[:width], table.columns, lambda row: f"line {next(islice(rows(), row, None), ('?',))[0]}"
    )
    cells.delimiter = delimiter
    return cells


def find_delimiter(text: bytes) -> str:
    import clevercsv

    lines = [line for line in islice(lines_from(text, 1), 60) if not is_filler(line, ",")]
    lines = lines[len(lines) // 3 :]  # titles would mislead it
    count = max(3, SAMPLE_CHARACTERS // max(map(len, lines), default=1))
    # Quoted text says nothing of the delimiter, and the library's time grows fast with odd characters.
    sample = "".join(line[:SAMPLE_CHARACTERS].rstrip("\n") + "\n" for line in lines[:count])
    sample = re.sub(r'"[^"]*"|[^-+\w\s.,;|]|_', "x", sample)
    likely = [
        mark for mark in "\t;|," if 2 * sum(mark in row for row in sample.split("\n")) > sample.count("\n")
    ]
    if len(likely) > 1:
        dialect = clevercsv.Detector().detect(sample, delimiters=likely, method="consistency")
        if dialect is not None and dialect.delimiter in likely:
            likely = [dialect.delimiter]
    if not likely:
        return " " if any(len(line.split()) > 1 for line in lines) else ","
    if likely[0] == "\t":
        # Tabs that only line the columns up leave rows of uneven length.
        rows = [line for line in islice(lines_from(text, 1), HEAD_ROWS) if "\t" in line]
        if len({line.count("\t") for line in rows}) > 1 and len({len(line.split()) for line in rows}) == 1:
            return " "
    return likely[0]


def without_padding(text: bytes, delimiter: str) -> bytes:
    """Drop the blanks that Arrow would misread: runs that are one delimiter, and those before a quote."""
    if delimiter == " ":
        if b'"' in text:
            text = re.sub(rb'("[^"]*")|[ \t]+', lambda match: match[1] or b" ", text)
            return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")
        if not any(padding in text for padding in (b"\t", b"  ", b" \n", b"\n ")):
            return text.strip(b" ")
        return b"\n".join(b" ".join(line.split()) for line in io.BytesIO(text))
    mark = re.escape(delimiter.encode())
    if b'"' in text and re.search(rb'%b +"' % mark, text):
        return re.sub(rb'(?<![^%b\n]) *("[^"]*(?:""[^"]*)*")' % mark, rb"\1", text)
    return text


def read_head(text: bytes, delimiter: str, hints: Hints) -> list[Record]:
    """The first rows with anything in them, less the comments above the table."""
    head: list[Record] = []
    first_line, comment = 1, ""
    for line in lines_from(text, 1):
        if not (FILLER.fullmatch(line) or (COMMENT.fullmatch(line) and not line.startswith("# of "))):
            break
        first_line, comment = first_line + 1, line
    for number, cells in records(text, delimiter, first_line, strict=False):
        if not FILLER.fullmatch("".join(cells)):
            head.append((number, cells))
        if len(head) >= HEAD_ROWS or (len(head) >= 10 and len(head) * len(cells) > HEAD_CELLS):
            break
    if not head:
        raise ValueError("the file is empty")
    # NumPy writes the names as a comment.
    rows = [cells for _, cells in head]
    for _, names in records(comment.lstrip("# ").encode(), delimiter, 1, strict=False):
        fits = len(names) == len(rows[0]) and ":" not in comment and hints.header is not False
        if fits and not locate(rows, Hints())[1] and locate([names, *rows], Hints())[1]:
            head.insert(0, (first_line - 1, names))
    return head


def records(text: bytes, delimiter: str, first_line: int, strict: bool) -> Iterator[Record]:
    """Rows one by one, for the top of a file and to find a line. Arrow reads the bulk."""
    lines = (line.replace("\0", "") for line in lines_from(text, first_line))
    if strict:
        lines = (re.sub(r'" +(?=[,;|\t\n])', '"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=strict)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise ValueError(f"line {line} has a quote that is not closed, or a huge cell ({error})") from error


def split_rows(text: bytes, first_line: int, delimiter: str, width: int) -> pa.Table:
    names = list(map(str, range(width)))
    offset = sum(map(len, islice(io.BytesIO(text), first_line - 1)))
    return arrow_csv.read_csv(
        arrow_reader(memoryview(text)[offset:]),
        # Arrow's cost is per column and block, so a wide table needs large blocks.
        # On threads, the handler of invalid rows could outlive the call, as the input could.
        arrow_csv.ReadOptions(
            column_names=names, block_size=min(1 << 30, max(1 << 22, width << 13)), use_threads=False
        ),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in text,
            invalid_row_handler=lambda row: "skip" if is_filler(row.text, delimiter) else "error",
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def is_filler(line: str, delimiter: str) -> bool:
    return bool(FILLER.fullmatch(line.replace(delimiter, "").strip()) or COMMENT.fullmatch(line))


def lines_from(text: bytes, first_line: int) -> Iterator[str]:
    return map(bytes.decode, islice(io.BytesIO(text), first_line - 1, None))


def wrong_width(line: int, found: int, expected: int, delimiter: str) -> ValueError:
    return ValueError(
        f"line {line} has {found} cells separated by {delimiter!r}, where {expected} are expected; "
        "mend the line or give --delimiter"
    )
