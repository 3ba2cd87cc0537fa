"""Find the positions where analysis would pay most."""

import heapq
import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from uci_proxy.analysis.priority import need
from uci_proxy.book.choose.replies import likely_replies
from uci_proxy.book.choose.traps import with_traps
from uci_proxy.book.choose.walking import Arrival, Branch, best_first
from uci_proxy.book.model.context import ANY_CONTEXT
from uci_proxy.book.model.evidence import Evidence
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import Posterior, is_decided, posteriors
from uci_proxy.book.model.sampling import rough_chances
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.depth_tables import depths_at
from uci_proxy.book.storage.evidence import evidence_at
from uci_proxy.book.storage.games import latest_games
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import legal_move, move_key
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


def targets(book: Book, focus: Focus, limit: int) -> list[Target]:
    """Most needed first: how often games come there, for either colour, times the urgency."""
    starts = [(1.0, focus.root or Line(), ours) for ours in (True, False)]
    starts += [] if focus.root else _latest_exits(book)
    chosen: set[tuple[int, int]] = set()
    best: list[tuple[float, int, Target]] = []

    def least() -> float:
        return best[0][0] / _LOOKOUT if len(best) == limit else 0.0

    def branches(here: Arrival) -> Iterator[Branch]:
        if here.board.ply() >= focus.policy.depth:
            return
        moves = evidence_at(book, here.position)
        known, view = posteriors(
            moves, focus.policy._replace(frequency=0), ANY_CONTEXT, book.params
        )
        if here.ours:
            shares = _explored(with_traps(book, here.position, known, focus.policy))
        else:
            shares = _replies(book, here, focus.policy, here.reach * _UNFORESEEN > least())
        # Where the opponent moves, plain analysis serves only to predict the move.
        if here.ours or not shares or focus.table_depth:
            target, urgency = _target(book, here, moves, focus)
            if (here.position, target.depth) not in chosen and any(here.board.legal_moves):
                chosen.add((here.position, target.depth))
                entry = (here.reach * urgency, -len(chosen), target)
                (heapq.heappushpop if len(best) == limit else heapq.heappush)(best, entry)
        for text, share in () if is_decided(view, book.params) else shares.items():
            if here.reach * share > least() and (move := legal_move(here.board, text)):
                yield Branch(move, share)

    for arrival in itertools.islice(best_first(starts, branches), _MOST_POSITIONS):
        if arrival.reach < least():
            break
    return [target for priority, _, target in sorted(best, reverse=True) if priority]


def _target(
    book: Book, here: Arrival, moves: Mapping[str, Evidence], focus: Focus
) -> tuple[Target, float]:
    """With its urgency."""
    if focus.table_depth and not here.ours:
        table = depths_at(book, here.position)
        is_wanted = not table or table.depth < focus.table_depth
        return Target(here.line, focus.effort, _TRAP_WIDTH, focus.table_depth), float(is_wanted)
    effort, lines, urgency = need(moves, analysis_at(book, here.position), focus.effort)
    lines = max(lines, _TRAP_CHOICES) if focus.table_depth else lines
    return Target(here.line, effort, lines), 0.0 if focus.is_only_traps else urgency


def _explored(known: Mapping[str, Posterior]) -> dict[str, float]:
    shares = rough_chances(known) if known else {}
    return {
        m: (1 - _EXPLORATION) * share + _EXPLORATION / len(known) for m, share in shares.items()
    }


def _replies(book: Book, here: Arrival, policy: Policy, with_unforeseen: bool) -> dict[str, float]:
    weights = likely_replies(book, here.position, policy.trap_depth if policy.traps else None)
    total = sum(weights.values())
    shares = {move: weight / total for move, weight in weights.items()}
    for move in here.board.legal_moves if shares and with_unforeseen else ():
        text = move_key(here.board, move)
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
