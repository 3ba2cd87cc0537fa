"""Carry new evidence up the position graph, deepest first."""

import heapq
import math
from collections import Counter

from uci_proxy.book.model.belief import NodeValue
from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.node_values import our_turn, their_turn
from uci_proxy.book.model.results import Par
from uci_proxy.book.storage import cache
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.cache import Node
from uci_proxy.book.storage.evidence import records_against, valued
from uci_proxy.book.storage.predictions import prediction_at
from uci_proxy.book.storage.store import Book

_NOTICEABLE, _NOTICEABLE_LEAD = 0.002, 0.05
_MOST_UPDATES = 4
"""Of one position in one pass. It is what ends a cycle."""

Stale = dict[Node, tuple[int, set[int]]]
"""Each node's ply, and the opponents whose games there have changed."""


def back_up(book: Book, stale: Stale, is_exact: bool = False) -> None:
    """Unless it `is_exact`, a change that no choice would notice goes no further."""
    queue = [(-ply, node) for node, (ply, _) in stale.items()]
    heapq.heapify(queue)
    updates, pars = Counter[Node](), cache.all_pars(book) if stale else {}
    while queue:
        _, node = heapq.heappop(queue)
        ply, opponents = stale.pop(node)
        updates[node] += 1
        value = _our_turn(book, node, opponents, pars) if node.ours else _their_turn(book, node)
        old = cache.node_value(book, node)
        if old != cache.as_stored(value) if is_exact else not _is_close(old, value):
            cache.put_node_value(book, node, value)
            for parent in cache.parents(book, node) if updates[node] < _MOST_UPDATES else ():
                if parent not in stale:
                    stale[parent] = ply - 1, set()
                    heapq.heappush(queue, (1 - ply, parent))


def _our_turn(
    book: Book, node: Node, opponents: set[int], pars: dict[int, Par]
) -> NodeValue | None:
    moves = valued(book, node.position, analysis_at(book, node.position), pars)
    stats = {move: own.stats for move, own in moves.items() if own.stats}
    is_first = not cache.put_move_stats(book, node.position, stats)
    if is_first and stats:
        # Until now its games were valued only when they were asked for.
        opponents = {visit.opponent for visit in cache.latest_visits(book, node)} | opponents
    for opponent in opponents - {ANYONE}:
        records = records_against(book, node.position, opponent, stats, pars)
        cache.put_records(book, node.position, opponent, records)
    return our_turn(moves, book.params)


def _their_turn(book: Book, node: Node) -> NodeValue | None:
    analysis = analysis_at(book, node.position)
    known = cache.latest_visits(book, node), cache.child_values(book, node)
    return their_turn(prediction_at(book, node.position, analysis), analysis, *known, book.params)


def _is_close(old: NodeValue | None, new: NodeValue | None) -> bool:
    if not old or not new:
        return old == new
    return math.dist(old.lead, new.lead) < _NOTICEABLE_LEAD and all(
        abs(before.score - after.score) < _NOTICEABLE
        and math.isclose(before.games, after.games, rel_tol=0.03)
        and math.isclose(before.coverage, after.coverage, abs_tol=0.005)
        for before, after in ((old.met, new.met), (old.predicted, new.predicted))
    )
