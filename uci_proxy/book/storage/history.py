"""Quick views of the game log, for reports."""

from typing import NamedTuple

from uci_proxy.book.storage.games import games_where
from uci_proxy.book.storage.store import Book
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result


class Outcome(NamedTuple):
    row: int
    is_white: bool
    opponent: str
    source: str
    points: float | None
    """Ours. None after a forfeit, or without a result."""
    standing: float | None
    """Ours, for a game of which only that is known."""


def outcomes(book: Book) -> list[Outcome]:
    """Oldest first."""
    rows = book.db.execute(
        "SELECT id, color = 'white', iif(pgn_opponent = '', opponent, pgn_opponent), source,"
        " iif(forfeit, '*', result), iif(source = 'inferred', standing, '*')"
        " FROM games WHERE NOT weakened ORDER BY started, id"
    )
    points = {
        (result.value, color): result.half_points(color) / 2
        for result in (Result.WHITE_WINS, Result.DRAW, Result.BLACK_WINS)
        for color in (True, False)
    }
    return [
        Outcome(row, is_white, opponent, source, *(points.get((own, is_white)) for own in ends))
        for row, is_white, opponent, source, *ends in rows
    ]


def games_of(book: Book, wanted: list[Outcome]) -> list[GameRecord]:
    """Oldest first."""
    rows = ", ".join(f"{outcome.row:d}" for outcome in wanted)
    return games_where(book, f"id IN ({rows})")


def games_page(book: Book, skipped: int, count: int) -> list[GameRecord]:
    """Newest first."""
    page = "id IN (SELECT id FROM games ORDER BY started DESC, id DESC LIMIT ? OFFSET ?)"
    return games_where(book, page, count, skipped)[::-1]
