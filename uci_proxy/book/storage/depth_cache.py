"""Values by depth that `analyse` and `profile` have found before. Deleting it loses only time."""

import json
import sqlite3
from pathlib import Path
from typing import Self

from uci_proxy.errors import UserError
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.line import Line

_WAIT_SECONDS = 60
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS depth_tables (
    engine TEXT NOT NULL,
    fen TEXT NOT NULL,
    chess960 INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    found TEXT NOT NULL,
    PRIMARY KEY (engine, fen, chess960, depth)
)
"""


class DepthCache:
    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._db = sqlite3.connect(self._path, _WAIT_SECONDS, isolation_level=None)
            self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise self._failure(error) from error
        return self

    def get(self, engine: str, line: Line, depth: int) -> DepthTable | None:
        """A deeper table holds the shallower ones."""
        row = self._db.execute(
            "SELECT found FROM depth_tables"
            " WHERE engine = ? AND fen = ? AND chess960 = ? AND depth >= ? ORDER BY depth",
            (engine, line.fen, line.chess960, depth),
        ).fetchone()
        if not row:
            return None
        name, scores, sequels = json.loads(row[0])
        onward = {move: tuple(text.split()) for move, text in sequels.items()}
        return DepthTable(line, name, scores, onward).cut(depth)

    def put(self, engine: str, table: DepthTable) -> None:
        sequels = {move: " ".join(onward) for move, onward in table.sequels.items()}
        found = json.dumps([table.engine, table.scores, sequels], separators=(",", ":"))
        row = (engine, table.line.fen, table.line.chess960, table.depth, found)
        self._db.execute("REPLACE INTO depth_tables VALUES (?, ?, ?, ?, ?)", row)

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.Error):
            raise self._failure(error) from error

    def _failure(self, error: sqlite3.Error) -> UserError:
        return UserError(f"analysis cache {self._path}: {error}. Check the disk, or delete it.")
