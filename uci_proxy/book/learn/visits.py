"""A game's way through the position graph."""

from collections.abc import Iterator
from typing import NamedTuple

import chess

from uci_proxy.book.model.context import engine_family, name_id
from uci_proxy.book.model.evidence import Ending, Visit
from uci_proxy.book.model.params import PARAMS, ModelParams
from uci_proxy.book.storage.cache import Node
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result, Source
from uci_proxy.stats.curve import expected_score

_COUNTED_PLIES = 40
"""Our moves are counted this far, and in any case up to our first searches."""
_UNSEARCHED_PLIES = 24
_LAST_PLY = 200


class Link(NamedTuple):
    position: int
    move: str
    child: int


def links_of(line: Line) -> Iterator[Link]:
    """Up to the first repetition, so that one line makes no cycle."""
    board = line.board(0)
    seen = {position := position_key(board)}
    for move in map(chess.Move.from_uci, line.moves):
        text = move_key(board, move)
        board.push(move)
        if (child := position_key(board)) in seen:
            return
        seen.add(child)
        yield Link(position, text, child)
        position = child


def first_searches(record: GameRecord, params: ModelParams = PARAMS) -> list[int]:
    """The plies of our first searches after the book. Later positions hardly ever recur."""
    last_book = max((ply for ply, note in record.notes.items() if note.book), default=-1)
    return sorted(ply for ply in record.notes if ply > last_book)[: params.kept_searches]


class GamePath(NamedTuple):
    summary: Visit
    """Of the whole game, with no move."""
    visits: list[tuple[int, Node, Visit]]
    """Each with its ply."""
    links: list[Link]


def path_of(record: GameRecord, params: ModelParams) -> GamePath:
    """Weakened play has none."""
    verdict, searched = record.verdict, first_searches(record, params)
    if record.weakened:
        return GamePath(Visit(""), [], [])
    scores = [score for ply in searched if (score := record.notes[ply].score) is not None]
    is_standing = verdict.source is Source.INFERRED
    summary = Visit(
        "",
        # The host's name for it comes first, since only that is known while a game is played.
        name_id(record.opponent or record.pgn_opponent),
        None if verdict.outcome is Result.UNKNOWN else verdict.outcome.half_points(record.color),
        Ending.STANDING if is_standing else Ending.FORFEIT if verdict.forfeit else Ending.RESULT,
        round(expected_score(scores[-1], params.slope), 3) if scores else None,
    )
    end = min(1 + max(searched or record.notes, default=_UNSEARCHED_PLIES - 1), _LAST_PLY)
    links, visits = list(links_of(record.line.cut(max(end, _COUNTED_PLIES)))), []
    for ply, link in enumerate(links):
        node = Node(link.position, record.line.turn_at(ply) == record.color)
        note = record.notes.get(ply) if ply < end else None
        search = note.search(engine_family(record.engine), link.move) if note else None
        if node.ours or ply < end:
            visits.append((ply, node, summary._replace(move=link.move, search=search)))
    return GamePath(summary, visits, links[:end])
