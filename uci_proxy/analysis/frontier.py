"""Find the positions where analysis would pay most."""

import heapq
import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import chess

from uci_proxy.analysis.needs import need
from uci_proxy.book.analyses import scores_at
from uci_proxy.book.appraisal import rough_chances
from uci_proxy.book.depths import depths_at
from uci_proxy.book.evidence import Evidence, evidence_at
from uci_proxy.book.games import latest_games
from uci_proxy.book.policy import Policy
from uci_proxy.book.posterior import is_decided, posteriors
from uci_proxy.book.replies import likely_replies
from uci_proxy.book.store import Book
from uci_proxy.book.traps import with_traps
from uci_proxy.game.keys import legal_move, move_key, position_key
from uci_proxy.game.line import Line

USUAL_TABLE_DEPTH = 12
_EXPLORATION = 0.15
"""Of our choices, spread over all candidates: analysis may show a neglected one to be best."""
_UNFORESEEN = 0.004
"""The chance of each legal reply that nothing predicts."""
_LATEST_GAMES = 40
_LOST_REACH, _OTHER_REACH = 0.1, 0.01
_AGEING = 0.9
_LOOKOUT = 3.0
"""The walk goes on while a position this urgent could still make the list."""
_MOST_POSITIONS = 200_000
_TRAP_WIDTH = 6
_TRAP_CHOICES = 4
"""A trap needs several sound moves to choose from."""


class Target(NamedTuple):
    line: Line
    effort: int
    lines: int
    depth: int = 0
    """If set, the values at every depth up to this one are wanted."""


class Focus(NamedTuple):
    effort: int
    """Of a position's first analysis."""
    policy: Policy = Policy()
    root: Line | None = None
    table_depth: int = 0
    """If set, the opponent's positions get values by depth, up to this one."""
    is_only_traps: bool = False
    """Our own positions then get no analysis, so the book gains no moves."""


class _Arrival(NamedTuple):
    negative_reach: float
    order: int
    line: Line
    board: chess.Board | None
    """Before the line's last move; siblings share it until their turn comes."""
    ours: bool


def targets(book: Book, focus: Focus, limit: int) -> list[Target]:
    """Most needed first: how often games come there, for either colour, times the urgency."""
    order, root, policy = itertools.count(), focus.root, focus.policy
    starts = [(1.0, root or Line(), ours) for ours in (True, False)]
    starts += [] if root else _latest_exits(book)
    queue = [_Arrival(-reach, next(order), line, None, ours) for reach, line, ours in starts]
    heapq.heapify(queue)
    seen: set[tuple[int, bool]] = set()
    chosen: set[tuple[int, int]] = set()
    best: list[tuple[float, int, Target]] = []
    while queue and len(seen) < _MOST_POSITIONS:
        negative_reach, _, line, parent, ours = heapq.heappop(queue)
        reach, least = -negative_reach, best[0][0] / _LOOKOUT if len(best) == limit else 0.0
        if reach < least:
            break
        board = _board(line, parent)
        position = position_key(board)
        if (position, ours) in seen or board.ply() >= policy.depth:
            continue
        seen.add((position, ours))
        moves = evidence_at(book, position)
        if ours:
            known = posteriors(moves, 0, policy.imported_cap)
            shares = _explored(rough_chances(with_traps(book, position, known, policy), 0))
        else:
            shares = _replies(book, board, position, policy, reach * _UNFORESEEN > least)
        # Where the opponent moves, plain analysis serves only to predict the move.
        if ours or not shares or focus.table_depth:
            target, urgency = _target(book, position, moves, line, focus, ours)
            if (position, target.depth) not in chosen and any(board.legal_moves):
                chosen.add((position, target.depth))
                entry = (reach * urgency, -next(order), target)
                (heapq.heappushpop if len(best) == limit else heapq.heappush)(best, entry)
        if is_decided(moves):
            continue
        for text, share in shares.items():
            if reach * share > least and (move := legal_move(board, text)):
                onward = (line.then(move.uci()), board, not ours)
                heapq.heappush(queue, _Arrival(-reach * share, next(order), *onward))
    return [target for priority, _, target in sorted(best, reverse=True) if priority]


def _target(
    book: Book, position: int, moves: Mapping[str, Evidence], line: Line, focus: Focus, ours: bool
) -> tuple[Target, float]:
    """With its urgency."""
    if focus.table_depth and not ours:
        table = depths_at(book, position)
        is_wanted = not table or table.depth < focus.table_depth
        return Target(line, focus.effort, _TRAP_WIDTH, focus.table_depth), float(is_wanted)
    effort, lines, urgency = need(moves, scores_at(book, position), focus.effort)
    lines = max(lines, _TRAP_CHOICES) if focus.table_depth else lines
    return Target(line, effort, lines), 0.0 if focus.is_only_traps else urgency


def _board(line: Line, parent: chess.Board | None) -> chess.Board:
    if not parent:
        return line.board()
    board = parent.copy(stack=False)
    board.push(chess.Move.from_uci(line.moves[-1]))
    return board


def _explored(chances: dict[str, float]) -> dict[str, float]:
    return {m: (1 - _EXPLORATION) * c + _EXPLORATION / len(chances) for m, c in chances.items()}


def _replies(
    book: Book, board: chess.Board, position: int, policy: Policy, with_unforeseen: bool
) -> dict[str, float]:
    weights = likely_replies(book, position, policy.trap_depth if policy.traps else None)
    total = sum(weights.values())
    shares = {move: weight / total for move, weight in weights.items()}
    for move in board.legal_moves if shares and with_unforeseen else ():
        text = move_key(board, move)
        shares[text] = max(shares.get(text, 0.0), _UNFORESEEN)
    return shares


def _latest_exits(book: Book) -> Iterator[tuple[float, Line, bool]]:
    """Where recent games left the book, which the book's own choices may now avoid."""
    for age, record in enumerate(latest_games(book, _LATEST_GAMES)):
        is_lost = record.verdict.outcome.tally(record.color).losses and not record.verdict.forfeit
        reach = (_LOST_REACH if is_lost else _OTHER_REACH) * _AGEING**age
        thought = min((ply for ply, note in record.notes.items() if not note.book), default=None)
        for ply in () if thought is None else (thought, thought - 2):
            if ply in record.notes and not record.weakened:
                yield reach, record.line.cut(ply), True
