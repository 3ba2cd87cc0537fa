"""Visit a book's positions, likeliest first. A key alone names no position."""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import chess

from uci_proxy.book.choose.explain import chances_at
from uci_proxy.book.model.context import Context
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.evidence import evidence_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import key_after, legal_move, position_key
from uci_proxy.game.line import Line

_STRAY_SHARE = 0.02
"""For a move that the book lacks but that leads back into it, as every reply does in a book
for one colour."""


class Arrival(NamedTuple):
    line: Line
    board: chess.Board
    position: int
    ours: bool
    reach: float
    """Roughly, the share of games that come this way."""
    is_new: bool
    """False when another line has led here before; the walk then goes no further."""
    is_stray: bool


class Branch(NamedTuple):
    move: chess.Move
    share: float
    is_stray: bool = False
    is_detour: bool = False
    """Taken only after all the lines that have fewer."""


def best_first(
    starts: Iterable[tuple[float, Line, bool]], branches: Callable[[Arrival], Iterable[Branch]]
) -> Iterator[Arrival]:
    """From starts with their reach and whether we move there. `branches` follows each yield."""
    order, seen = itertools.count(), set()
    queue: list[Any] = [
        (0, -reach, next(order), line, None, ours, False) for reach, line, ours in starts
    ]
    heapq.heapify(queue)
    while queue:
        detours, rank, _, line, parent, ours, is_stray = heapq.heappop(queue)
        # Siblings share their parent's board until their turn comes.
        board = parent.copy(stack=False) if parent else line.board()
        if parent:
            board.push(chess.Move.from_uci(line.moves[-1]))
        key = position_key(board), ours
        yield (arrival := Arrival(line, board, *key, -rank, key not in seen, is_stray))
        seen.add(key)
        for move, share, is_stray, is_detour in branches(arrival) if arrival.is_new else ():
            place = (detours + is_detour, rank * share, next(order))
            heapq.heappush(queue, (*place, line.then(move.uci()), board, not ours, is_stray))


def walk(
    shares_at: Callable[[int], Mapping[str, float]], is_known: Callable[[int], object], depth: int
) -> Iterator[Arrival]:
    """From the start, by the positions that have moves; a move with a share of 0 is avoided."""

    def branches(here: Arrival) -> Iterator[Branch]:
        board, is_inside = here.board, len(here.line.moves) < depth
        listed = shares_at(here.position) if is_inside and is_known(here.position) else {}
        moves = {move: share for text, share in listed.items() if (move := legal_move(board, text))}
        for move in list(board.legal_moves) if is_inside else ():
            if moves.get(move):
                yield Branch(move, moves[move])
            elif move not in moves and is_known(key_after(board, move)):
                yield Branch(move, _STRAY_SHARE, True, bool(moves))

    arrivals = best_first([(1.0, Line(), True)], branches)
    return (own for own in arrivals if own.is_new or not own.is_stray)


def likeliest_lines(book: Book, policy: Policy, context: Context) -> Iterator[Line]:
    """Without listing the book's positions first, so it starts at once."""
    moves_at = partial(evidence_at, book)

    def shares_at(position: int) -> dict[str, float]:
        moves = moves_at(position)
        chance = chances_at(book, position, moves, policy, context)
        games = {
            m: own.imported.games + (own.stats.result_games if own.stats else 0)
            for m, own in moves.items()
        }
        total = sum(games.values()) or 1
        return {move: max(chance.get(move, 0.0), games[move] / total) for move in moves}

    arrivals = walk(shares_at, moves_at, policy.depth)
    return (own.line for own in arrivals if own.is_new and moves_at(own.position))
