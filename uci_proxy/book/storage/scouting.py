"""What a book has read of particular opponents."""

from collections.abc import Iterable
from typing import NamedTuple

import chess

from uci_proxy.book.storage import graph
from uci_proxy.book.storage.store import Book

SCOUTING_TABLES = ("scouted_names", "scouted_games", "scouted_moves")


class ScoutedGame(NamedTuple):
    id: str
    color: chess.Color
    started: float
    half_points: int | None
    """Its own."""
    imposed_plies: int
    moves: str


def scouted_names(book: Book) -> list[tuple[int, str]]:
    return book.db.execute("SELECT * FROM scouted_names ORDER BY name").fetchall()


def is_scouted(book: Book, opponent: int) -> bool:
    return bool(book.count("scouted_names", "opponent = ?", opponent))


def scouted_games(book: Book, opponent: int) -> list[ScoutedGame]:
    """Oldest first."""
    query = "SELECT * FROM scouted_games WHERE opponent = ? ORDER BY started, rowid"
    return [ScoutedGame(*own) for _, *own in book.db.execute(query, (opponent,))]


def scouted_book_at(book: Book, position: int, opponent: int) -> dict[str, float] | None:
    """None unless we have read its book. Games alone leave open where that ends."""
    wanted = "SELECT move, weight FROM scouted_moves WHERE opponent = ?"
    if not book.db.execute(wanted, (opponent,)).fetchone():
        return None
    return dict(book.db.execute(f"{wanted} AND position = ?", (opponent, position)))


def put_scouting(
    book: Book,
    opponent: int,
    name: str,
    games: Iterable[ScoutedGame],
    weights: Iterable[tuple[int, str, float]],
) -> int:
    """Returns the number of weights."""
    book.insert("scouted_names", [(opponent, name)])
    book.insert("scouted_games", ((opponent, *own) for own in games), "REPLACE")
    return book.insert("scouted_moves", ((opponent, *own) for own in weights), "REPLACE")


def remove_scouted_visits(book: Book, opponent: int) -> None:
    book.db.execute("DELETE FROM cache_visits WHERE scouted = ?", (opponent,))


def remove_scouting(book: Book, opponent: int) -> None:
    graph.keep_values(book, opponent, [])
    remove_scouted_visits(book, opponent)
    for table in SCOUTING_TABLES:
        book.db.execute(f"DELETE FROM {table} WHERE opponent = ?", (opponent,))
