"""A lock between processes that works on every system, and ends when its holder dies."""

import sqlite3
from pathlib import Path


class FileLock:
    """Raises sqlite3.Error if someone else holds it, or if it cannot be made."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            self._db.execute("PRAGMA journal_mode = OFF")
            self._db.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error:
            self._db.close()
            raise

    def release(self) -> None:
        self._db.close()
