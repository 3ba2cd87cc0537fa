"""Visit a book's positions from the start, likeliest first. A key alone names no position."""

import heapq
import itertools
from collections.abc import Callable, Container, Iterator, Mapping
from typing import NamedTuple

import chess

from uci_proxy.book.evidence import evidence_at
from uci_proxy.book.explain import chances_by_move
from uci_proxy.book.policy import Policy
from uci_proxy.book.store import Book
from uci_proxy.game.keys import legal_move, position_key
from uci_proxy.game.line import Line

_ROUGH_SAMPLES = 1000
_STRAY_SHARE = 0.02
"""For a move that the book lacks but that leads back into it, as every reply does in a book
for one colour."""


class Visit(NamedTuple):
    line: Line
    board: chess.Board
    position: int
    reach: float
    """Roughly, the share of games that come this way."""
    is_new: bool
    """False when another line has led here before; the walk then goes no further."""


def walk(
    shares_at: Callable[[int], Mapping[str, float]], known: Container[int], depth: int
) -> Iterator[Visit]:
    """`known` holds the positions that have moves; of those, one with a share of 0 is avoided."""
    order = itertools.count()
    frontier = [(0, -1.0, next(order), Line(), chess.Board(), False)]
    seen = set()
    while frontier:
        detours, negative_reach, _, line, board, is_stray = heapq.heappop(frontier)
        if line.moves:
            # Siblings share their parent's board until their turn comes.
            board = board.copy(stack=False)
            board.push(chess.Move.from_uci(line.moves[-1]))
        position = position_key(board)
        is_new = position not in seen
        seen.add(position)
        if is_new or not is_stray:
            yield Visit(line, board, position, -negative_reach, is_new)
        if not is_new or len(line.moves) >= depth:
            continue
        listed = shares_at(position) if position in known else {}
        moves = {move: share for text, share in listed.items() if (move := legal_move(board, text))}
        for move in list(board.legal_moves):
            is_stray = move not in moves
            share = _STRAY_SHARE * _leads_to(board, move, known) if is_stray else moves[move]
            if share:
                # Where the book has moves of its own, others are tried only after all its lines.
                rank = (detours + (is_stray and bool(moves)), negative_reach * share, next(order))
                heapq.heappush(frontier, (*rank, line.then(move.uci()), board, is_stray))


def _leads_to(board: chess.Board, move: chess.Move, known: Container[int]) -> bool:
    board.push(move)
    found = position_key(board) in known
    board.pop()
    return found


def likeliest_lines(book: Book, policy: Policy) -> Iterator[Line]:
    """As `walk`, but without listing the book's positions first, so it starts at once."""

    def shares_at(position: int) -> dict[str, float]:
        moves = evidence_at(book, position)
        chances = chances_by_move(book, position, moves, policy, _ROUGH_SAMPLES)
        games = {move: own.imported.games + own.played.games for move, own in moves.items()}
        total = sum(games.values()) or 1
        return {move: max(chances.get(move, 0.0), games[move] / total) for move in moves}

    visits = walk(shares_at, _Listed(book), policy.depth)
    return (visit.line for visit in visits if visit.is_new and visit.position in _Listed(book))


class _Listed:
    def __init__(self, book: Book) -> None:
        self._book = book

    def __contains__(self, position: object) -> bool:
        return isinstance(position, int) and bool(evidence_at(self._book, position))
