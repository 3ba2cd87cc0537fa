"""Each game's way through the position graph: rows that follow from the game log alone."""

from collections.abc import Iterator
from typing import NamedTuple

import chess

from uci_proxy.book.occasion import ANYONE, name_id
from uci_proxy.game.analysis import centipawns
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result

KEPT_SEARCHES = 4
"""Of our engine's searches after its last book move. Later positions hardly ever recur."""
_UNSEARCHED_PLIES = 24
_LAST_PLY = 200


class Step(NamedTuple):
    position: int
    move: str
    child: int


class Visit(NamedTuple):
    move: str
    opponent: int
    half_points: int | None
    """Ours. None after a forfeit, or while neither result nor standing is known."""
    cp: int | None
    effort: int | None
    engine: int


def steps(line: Line) -> Iterator[Step]:
    """Up to the first repetition, so that one line makes no cycle."""
    board = line.board(0)
    position = position_key(board)
    seen = {position}
    for move in map(chess.Move.from_uci, line.moves):
        text = move_key(board, move)
        board.push(move)
        child = position_key(board)
        if child in seen:
            return
        seen.add(child)
        yield Step(position, text, child)
        position = child


def opponent_id(record: GameRecord) -> int:
    """The host's name for it comes first, since only that is known while a game is played."""
    return name_id(record.opponent or record.pgn_opponent)


def half_points(record: GameRecord) -> int | None:
    verdict = record.verdict
    is_telling = verdict.outcome is not Result.UNKNOWN and not (verdict.forfeit or record.weakened)
    return verdict.outcome.half_points(record.color) if is_telling else None


def searched_plies(record: GameRecord) -> list[int]:
    """Our first searches after the book has ended."""
    last_book = max((ply for ply, note in record.notes.items() if note.book), default=-1)
    return sorted(ply for ply in record.notes if ply > last_book)[:KEPT_SEARCHES]


def trail(record: GameRecord) -> Iterator[tuple[Step, bool, Visit]]:
    """For each ply of the opening: the step, whether it was ours, and what it tells."""
    if record.weakened:
        return
    last = max(searched_plies(record) or record.notes, default=_UNSEARCHED_PLIES - 1)
    opponent, points, engine = opponent_id(record), half_points(record), name_id(record.engine)
    for ply, step in enumerate(steps(record.line.cut(min(last + 1, _LAST_PLY)))):
        note = record.notes.get(ply)
        cp = centipawns(note.cp, note.mate) if note else None
        search = (cp, note.effort, engine) if note and cp is not None else (None, None, ANYONE)
        ours = record.line.turn_at(ply) == record.color
        yield step, ours, Visit(step.move, opponent, points, *search)
