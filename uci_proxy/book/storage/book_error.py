"""SQLite's failures, each with its cure."""

import os
import sqlite3
from pathlib import Path

from uci_proxy.errors import UserError

_CURES = {
    "BUSY": "Another program is writing to it; try again when that has finished.",
    "NOTADB": "Choose a book that 'uci-proxy book build' made.",
    "CORRUPT": "Go back to a snapshot with 'uci-proxy book restore'.",
    "FULL": "Free some disk space.",
    "IOERR": "Check that its disk is not full, and is still there.",
    "READONLY": "Allow writing to the file, and to those beside it.",
}


class BookError(UserError):
    def __init__(self, path: Path, problem: str | sqlite3.Error) -> None:
        super().__init__(path, _explain(path, problem))

    def __str__(self) -> str:
        """Its arguments stay apart, so that it can come back from a worker."""
        return "book {}: {}".format(*self.args)


def error_kind(error: BaseException | None) -> str:
    """As in BUSY, without the extended code."""
    return [*getattr(error, "sqlite_errorname", "").split("_"), "", ""][1]


def _explain(path: Path, problem: str | sqlite3.Error) -> str:
    if isinstance(problem, str | sqlite3.ProgrammingError):
        return str(problem)
    kind = error_kind(problem)
    if kind in ("READONLY", "CANTOPEN") and not os.access(path.parent, os.W_OK):
        return "its folder is read-only. Allow writing there, or move the book."
    return f"{problem}. {_CURES.get(kind, 'Check the path and its permissions.')}"
