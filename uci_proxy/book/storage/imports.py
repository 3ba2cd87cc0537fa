"""Other people's games and books. Callers hold the transaction.

Each game's opening is kept under an id that its text determines, and a move's imported counts
are always those of all kept games. So no import or merge can count a game twice.
"""

import contextlib
import itertools
import random
import struct
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from uci_proxy.book.storage.store import Book
from uci_proxy.game.packed import UNCOUNTED
from uci_proxy.game.result import Tally

OpeningRow = tuple[int, int, bytes, str | None, int | None, int | None]
"""The id, White's half points, the moves, the start, the identity and the import."""
BorrowedRow = tuple[int, str, int, float, int, int, int]
"""The position, the move, the source, and a weight or counts. Those of different sources add up."""
Counts = tuple[int, str, int, int, int]


def add_opening_rows(book: Book, rows: Sequence[OpeningRow]) -> int:
    """Returns how many games were new, or brought moves that the book had left out."""
    # Games that were imported before format 3 get their identity when they come again.
    if book.db.execute("SELECT 1 FROM imported_games WHERE identity IS NULL").fetchone():
        book.db.executemany(
            "UPDATE OR IGNORE imported_games SET identity = ? WHERE id = ? AND identity IS NULL",
            ((row[4], row[0]) for row in rows if row[4] is not None),
        )
    book.db.create_function("joined", 2, _joined, deterministic=True)
    return book.db.executemany(
        "INSERT INTO imported_games VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET moves = joined(moves, excluded.moves)"
        " WHERE moves != excluded.moves AND moves != joined(moves, excluded.moves)",
        rows,
    ).rowcount


def _joined(first: bytes, second: bytes) -> bytes:
    """One game from two imports: the longer line, with every move that either counted."""
    lines = (struct.unpack(f"<{len(blob) // 2}H", blob) for blob in (first, second))
    codes = [min(pair) for pair in itertools.zip_longest(*lines, fillvalue=2 * UNCOUNTED)]
    return struct.pack(f"<{len(codes)}H", *codes)


def opening_batches(book: Book, plies: int) -> Iterator[tuple[int, list[Any]]]:
    """The longest opening's bytes, and rows of about that many plies in all."""
    [(longest,)] = book.db.execute(
        "SELECT max(2, ifnull(max(length(moves)), 0)) FROM imported_games"
    )
    stored = book.db.execute(
        "SELECT id, half_points, moves, fen, ifnull(identity, id) FROM imported_games"
    )
    while rows := stored.fetchmany(2 * plies // longest):
        yield longest, rows


def put_counts(book: Book, admitted: Iterable[Counts], others: Iterable[Counts]) -> None:
    """The `others` change only moves that the book has already."""
    change = "SET wins = ?3, draws = ?4, losses = ?5 WHERE (wins, draws, losses) != (?3, ?4, ?5)"
    inserting = f"INSERT INTO imported VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE {change}"
    book.db.executemany(inserting, admitted)
    book.db.executemany(f"UPDATE imported {change} AND position = ?1 AND move = ?2", others)


def borrow(book: Book, rows: Iterable[BorrowedRow], import_id: int | None = None) -> int:
    """Returns how many rows were given. Giving one again changes nothing."""
    given = itertools.count()
    book.db.executemany(
        "INSERT INTO borrowed VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET weight = ?4 WHERE weight < ?4",
        ((*row, import_id)[:8] for row, _ in zip(rows, given, strict=False)),
    )
    return next(given)


def weighted(position: int, move: str, weight: float) -> BorrowedRow:
    """A move that another book lists, with its weight as a share of the position's heaviest."""
    return position, move, 0, weight, 0, 0, 0


def tallied(position: int, move: str, source: int, tally: Tally) -> BorrowedRow:
    return position, move, source, 0.0, *tally


@contextlib.contextmanager
def importing(book: Book, name: str) -> Iterator[int]:
    """Yields the import's id. One that brings nothing is not listed."""
    import_id, changes = random.SystemRandom().getrandbits(47), book.db.total_changes
    yield import_id
    if book.db.total_changes > changes:
        book.insert("imports", [(import_id, name, time.time())])


def count_book_moves(book: Book) -> int:
    only_borrowed = (
        "(SELECT position, move FROM borrowed EXCEPT SELECT position, move FROM imported"
        " WHERE EXISTS (SELECT 1 FROM borrowed))"
    )
    return book.count("imported") + book.count(only_borrowed)
