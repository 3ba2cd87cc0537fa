"""Quick views of the game log, for reports."""

from typing import NamedTuple

from uci_proxy.book.games import games_where
from uci_proxy.book.store import Book
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result, Tally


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
    return list(games_where(book, f"id IN ({rows})", ()))


def games_page(book: Book, skipped: int, count: int) -> list[GameRecord]:
    """Newest first."""
    page = "id IN (SELECT id FROM games ORDER BY started DESC, id DESC LIMIT ? OFFSET ?)"
    return list(games_where(book, page, (count, skipped)))[::-1]


def replies_met(book: Book, position: int, opponent: int) -> dict[str, tuple[Tally, Tally]]:
    """What opponents played here, with their results and their standings; the commonest first."""
    counts = ", ".join(
        f"total(half_points = {half} AND source {test} 'inferred')"
        for test in ("!=", "=")
        for half in range(3)
    )
    rows = book.db.execute(
        f"SELECT move, {counts} FROM visits JOIN games ON id = game"
        " WHERE position = ?1 AND ours = 0 AND (visits.opponent = ?2 OR NOT ?2)"
        " GROUP BY move HAVING count(half_points) ORDER BY count(*) DESC",
        (position, opponent),
    )
    return {row[0]: (Tally(*map(int, row[1:4])), Tally(*map(int, row[4:]))) for row in rows}
