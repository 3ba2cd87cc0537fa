"""Read what an opponent plays, from its games or from its book."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from uci_proxy.book.learn.current import read_current
from uci_proxy.book.learn.preparation import put_scouted_visits
from uci_proxy.book.model.choice import OutOfBook, playable
from uci_proxy.book.model.context import ANY_CONTEXT, name_id
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.sampling import rough_chances
from uci_proxy.book.storage.moves import evidence_at, listed_positions
from uci_proxy.book.storage.scouting import ScoutedGame, put_scouting
from uci_proxy.book.storage.store import Book, is_sqlite
from uci_proxy.formats.books.rows import played_weights
from uci_proxy.formats.kinds import is_other_book
from uci_proxy.formats.pgn.results import LearnReport, games_of
from uci_proxy.game.result import Result


class Scouted(NamedTuple):
    report: LearnReport
    games: list[ScoutedGame]
    books: list[Path]


def scout(
    names: Sequence[str],
    inputs: Sequence[Path],
    counts_imposed: bool,
    progress: Callable[[int, int], None],
) -> Scouted:
    books = [path for path in inputs if is_other_book(path) or is_sqlite(path)]
    pgns, report, games = [path for path in inputs if path not in books], LearnReport(), []
    for own in games_of(pgns, names, report, progress) if pgns else ():
        for color in own.game.side_of(own.player) if own.line else ():
            if own.line and not own.line.fen:
                result, moves = own.game.result, " ".join(own.line.moves[: Policy().depth])
                points = None if result is Result.UNKNOWN else result.half_points(color)
                started = own.game.started or 0.0
                imposed = 0 if counts_imposed else own.game.number("bookplies") or 0
                games.append(ScoutedGame(own.identity, color, started, points, imposed, moves))
    return Scouted(report, games, books)


def store_scouted(book: Book, names: Sequence[str], scouted: Scouted) -> int:
    """Under each spelling, since any may be the host's. A game that is read again counts once.

    Returns the number of moves that the opponent's books had.
    """
    moves = 0
    with book.transaction():
        for opponent, name in {name_id(name): name for name in names}.items():
            weights = (row for own in scouted.books for row in _weights(own))
            moves = put_scouting(book, opponent, name, scouted.games, weights)
            put_scouted_visits(book, opponent)
    return moves


def _weights(path: Path) -> Iterator[tuple[int, str, float]]:
    if is_sqlite(path):
        with read_current(path) as book:
            for position in listed_positions(book):
                known = playable(evidence_at(book, position), Policy(), ANY_CONTEXT)
                chances = {} if isinstance(known, OutOfBook) else rough_chances(known)
                yield from ((position, move, chance) for move, chance in chances.items())
    else:
        rows = played_weights(path)
        yield from ((position, move, weight) for position, move, _, weight, *_ in rows)
