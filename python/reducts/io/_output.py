"""Put an output file in place whole or not at all, and never over the input."""

import gzip
import os
import secrets
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ._table import Table
from ._writers import WRITERS, check_sheet_size


class Output:
    """Made before the long work, so that a path that cannot be written fails at once."""

    def __init__(self, path: Path, source: Path) -> None:
        self.gzipped = path.suffix.lower() == ".gz"
        self.suffix = (path.with_suffix("") if self.gzipped else path).suffix.lower()
        self.path = Path(os.path.realpath(path))  # write through a link, not over it
        if self.path.exists():
            if self.path.samefile(source):
                raise ValueError(f"the output {path} is the input file; choose another name")
            if not self.path.is_file():
                raise ValueError(f"the output {path} is not a regular file; give a file's name")
            if not os.access(self.path, os.W_OK):
                raise ValueError(f"the output {path} is read-only; choose another name")
        if self.suffix not in WRITERS:
            raise ValueError(
                f"the output {path} must end in one of {', '.join(WRITERS)}, with or without .gz"
            )
        try:
            tempfile.TemporaryFile(dir=self.path.parent).close()
        except OSError as error:
            raise OSError(
                error.errno, f"its folder cannot be written to: {error.strerror}", str(path)
            ) from error

    def check(self, table: Table) -> None:
        if self.suffix == ".xlsx":
            check_sheet_size(len(table.cells.columns[0]), 1)

    def write(self, table: Table, columns: Sequence[int]) -> None:
        content = WRITERS[self.suffix](table, [source for j in columns for source in table.sources[j]])
        if self.gzipped:
            content = gzip.compress(content, compresslevel=6, mtime=0)
        partial = self.path.with_name(f".reducts-{secrets.token_hex(8)}.tmp")
        try:
            with partial.open("xb") as file:
                if self.path.exists():
                    shutil.copymode(self.path, partial)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self.path)
        finally:
            partial.unlink(missing_ok=True)
