"""Finished cells on disk, from which a study resumes."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

FORMAT = 1


def digest(*parts: object) -> str:
    """A key for strings, numbers and tuples of them."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


class Cache:
    """JSON values by key. Each write is one SQLite transaction, so a kill leaves no half of one."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: str) -> dict[str, Any] | None:
        row = self._database.execute("SELECT value FROM cells WHERE key = ?", (key,)).fetchone()
        return None if row is None else json.loads(row[0])

    def put(self, cells: Iterable[tuple[str, dict[str, Any]]]) -> None:
        with self._database:
            rows = [(key, json.dumps(value)) for key, value in cells]
            self._database.executemany("INSERT OR REPLACE INTO cells VALUES (?, ?)", rows)


@contextmanager
def open_cache(folder: str | os.PathLike[str] | None) -> Iterator[Cache]:
    """The cache in a folder, or with None one that lasts as long as the study."""
    path = ":memory:"
    if folder is not None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        path = str(Path(folder, f"cells-v{FORMAT}.sqlite"))
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS cells (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID"
            )
            yield Cache(database)
    except sqlite3.DatabaseError as error:
        raise OSError(f"cannot use the cache {path}: {error}; delete it or name another folder") from error
