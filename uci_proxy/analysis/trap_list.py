"""A book's traps, best first."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import chess

from uci_proxy.analysis.findings import MoveFinding, move_findings
from uci_proxy.book.choose.replies import likely_replies
from uci_proxy.book.choose.traps import sound_lures
from uci_proxy.book.learn.visits import links_of
from uci_proxy.book.model.context import ANY_CONTEXT
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import posteriors
from uci_proxy.book.storage.depth_tables import all_depths
from uci_proxy.book.storage.evidence import evidence_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.line import Line
from uci_proxy.stats.curve import USUAL_SLOPE, expected_score
from uci_proxy.stats.lures import BLURRED_DEPTHS, natural_moves
from uci_proxy.stats.swing import distances

_UNFORESEEN = 0.001
_LISTED_LOSS = 0.1
"""About a pawn. Smaller errors count in the choice, but nobody would call them refuted."""


class Trap(NamedTuple):
    line: Line
    """Ends with the move that sets it."""
    reply: MoveFinding
    """The natural one; its sequel is the refutation."""
    chance: float
    seems: int
    """Its value at the opponent's depth."""
    defence: MoveFinding
    lure: float
    reach: float
    """The chance that the opponent's moves lead there."""


def best_traps(book: Book, policy: Policy, depth: int, limit: int) -> list[Trap]:
    """For an opponent who looks `depth` deep, by what each earns in a game."""
    traps = (trap for _, table in all_depths(book) for trap in _trap(book, table, policy, depth))
    return heapq.nlargest(limit, traps, key=lambda trap: trap.lure * trap.reach)


def _trap(book: Book, table: DepthTable, policy: Policy, depth: int) -> Iterator[Trap]:
    gaps, way = distances(table.scores), list(links_of(table.line))
    chances = natural_moves(gaps, depth)
    reply = max(chances, key=chances.__getitem__)
    # One depth's stray value must make no trap.
    seems = min(table.scores[reply][:depth][-BLURRED_DEPTHS:])
    fall = expected_score(seems, USUAL_SLOPE) - expected_score(table.scores[reply][-1], USUAL_SLOPE)
    if min(fall, gaps[reply][-1]) < _LISTED_LOSS or not 0 < len(way) == len(table.line.moves):
        return
    position, move, _ = way[-1]
    known, _ = posteriors(evidence_at(book, position), policy, ANY_CONTEXT, book.params)
    lures = sound_lures(book, position, known, policy, depth)
    if move not in lures:
        return
    reach = 1.0
    for step in way[-2::-2]:
        replies = likely_replies(book, step.position, depth)
        reach *= max(replies.get(step.move, 0) / (sum(replies.values()) or 1), _UNFORESEEN)
    found = move_findings(table, USUAL_SLOPE)
    defence = next(iter(found.values()))
    yield Trap(table.line, found[reply], chances[reply], seems, defence, lures[move], reach)


def numbered(board: chess.Board, sans: list[str]) -> str:
    after = board.copy(stack=False)
    return board.variation_san([after.push_san(san) for san in sans])
