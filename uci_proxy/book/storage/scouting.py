"""What a book has read of particular opponents, and what it has prepared against them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import chess

from uci_proxy.book.model.evidence import Prepared
from uci_proxy.book.model.replies import Scouted
from uci_proxy.book.storage.store import Book
from uci_proxy.game.line import Line

SCOUTING_TABLES = ("scouted_names", "scouted_games", "scouted_moves")


def scouted_names(book: Book) -> list[tuple[int, str]]:
    return book.db.execute("SELECT * FROM scouted_names ORDER BY name").fetchall()


def is_scouted(book: Book, opponent: int) -> bool:
    return bool(opponent and book.count(f"scouted_names WHERE opponent = {opponent:d}"))


def knows_its_book(book: Book, opponent: int) -> bool:
    """Then it thinks wherever no move of it is known. Games alone leave that open."""
    query = "SELECT 1 FROM scouted_moves WHERE opponent = ?"
    return bool(book.db.execute(query, (opponent,)).fetchone())


class ScoutedGame(NamedTuple):
    color: chess.Color
    points: float
    """Its own; a half if the game was not finished."""
    imposed_plies: int
    line: Line


def scouted_games(book: Book, opponent: int) -> list[ScoutedGame]:
    """Newest first."""
    rows = book.db.execute(
        "SELECT is_white, ifnull(half_points, 1) / 2.0, imposed_plies, moves FROM scouted_games"
        " WHERE opponent = ? ORDER BY started DESC, rowid DESC",
        (opponent,),
    )
    return [
        ScoutedGame(bool(row[0]), row[1], row[2], Line(None, (*row[3].split(),))) for row in rows
    ]


def put_scouted(book: Book, opponent: int, moves: Mapping[tuple[int, str], Scouted]) -> None:
    """From its games."""
    book.db.execute("DELETE FROM cache_scouted WHERE opponent = ?", (opponent,))
    book.insert("cache_scouted", [(opponent, *key, *own) for key, own in moves.items()])


def scouted_at(book: Book, position: int, opponent: int) -> dict[str, Scouted]:
    """Where its games have come, they say more than its book."""
    wanted = "WHERE opponent = ? AND position = ?"
    for rows in ("games, points FROM cache_scouted", "0, 0 FROM scouted_moves"):
        found = book.db.execute(f"SELECT move, weight, {rows} {wanted}", (opponent, position))
        if moves := {move: Scouted(*rest) for move, *rest in found}:
            break
    return moves


def put_prepared(book: Book, opponent: int, rows: Iterable[tuple[int, str, Prepared]]) -> None:
    book.db.execute("DELETE FROM cache_prepared WHERE opponent = ?", (opponent,))
    book.insert("cache_prepared", [(key, opponent, move, *own) for key, move, own in rows])


def remove_scouting(book: Book, opponent: int) -> None:
    for table in (*SCOUTING_TABLES, "cache_scouted", "cache_prepared"):
        book.db.execute(f"DELETE FROM {table} WHERE opponent = ?", (opponent,))
