"""Read what an opponent plays, from its games or from its book."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from uci_proxy.book.learn.current import read_current
from uci_proxy.book.learn.preparation import back_up_steps, put_scouted_visits
from uci_proxy.book.learn.update import take_steps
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
    games: LearnReport
    imposed: int
    """The games that began with imposed moves, which were left out."""
    book_moves: int
    """All that the book now has of the opponent's books, if one was read."""


def scout(
    book: Book,
    names: Sequence[str],
    inputs: Sequence[Path],
    counts_imposed: bool,
    progress: Callable[[int, int], None],
) -> Scouted:
    """Under each spelling, since any may be the host's. A game that is read again counts once."""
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
    report.added = len(games)
    opponents = {name_id(name): name for name in names}
    with book.transaction():
        for opponent, name in opponents.items():
            put_scouting(
                book, opponent, name, games, (row for own in books for row in _weights(own))
            )
            put_scouted_visits(book, opponent)
    for opponent in opponents:
        take_steps(book, back_up_steps(book, opponent))
    known = book.count("scouted_moves", "opponent = ?", name_id(names[0])) if books else 0
    return Scouted(report, sum(own.imposed_plies > 0 for own in games), known)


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
