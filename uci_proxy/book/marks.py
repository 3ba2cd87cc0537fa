"""Bans and preferences, which people set by hand and nothing else changes."""

import time
from collections.abc import Iterable
from typing import NamedTuple

import chess

from uci_proxy.book.backup import mark_stale
from uci_proxy.book.evidence import Mark
from uci_proxy.book.store import Book
from uci_proxy.game.keys import move_key, position_key


class MarkedMove(NamedTuple):
    position: int
    move: str
    mark: int
    note: str
    fen: str
    changed: float


def set_mark(book: Book, board: chess.Board, move: chess.Move, mark: Mark, note: str = "") -> None:
    """Mark.NONE is stored too, so that a merge with an older copy does not bring the mark back."""
    row = (position_key(board), move_key(board, move), int(mark), note, board.fen(), time.time())
    book.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", row)
    mark_stale(book, (position_key(board), True), board.ply(), None)


def all_marks(book: Book) -> list[MarkedMove]:
    return [MarkedMove(*row) for row in book.db.execute("SELECT * FROM marks ORDER BY changed")]


def notes_at(book: Book, position: int) -> dict[str, str]:
    return dict(book.db.execute("SELECT move, note FROM marks WHERE position = ?", (position,)))


def merge_marks(book: Book, marks: Iterable[MarkedMove]) -> None:
    """The later word on a move stands."""
    book.db.executemany(
        "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET mark = excluded.mark, note = excluded.note, fen = excluded.fen,"
        " changed = excluded.changed"
        " WHERE (excluded.changed, excluded.mark, excluded.note) > (changed, mark, note)",
        marks,
    )
