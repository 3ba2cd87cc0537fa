"""Carry new evidence up the position graph, deepest first."""

import heapq
import math
from collections import Counter
from collections.abc import Mapping

from uci_proxy.book.model.belief import NodeValue
from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import Evidence
from uci_proxy.book.model.move_values import by_move, with_stats
from uci_proxy.book.model.node_values import our_turn, their_turn
from uci_proxy.book.model.results import Par, record_of
from uci_proxy.book.storage import cache
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.cache import Node
from uci_proxy.book.storage.evidence import imported_at
from uci_proxy.book.storage.predictions import prediction_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.search import Search

_NOTICEABLE, _NOTICEABLE_LEAD = 0.002, 0.05
_MOST_UPDATES = 4
"""Of one position in one pass. It is what ends a cycle."""

Stale = dict[Node, tuple[int, set[int]]]
"""Each node's ply, and the opponents whose games there have changed."""


def back_up(book: Book, stale: Stale) -> None:
    queue = [(-ply, node) for node, (ply, _) in stale.items()]
    heapq.heapify(queue)
    updates, pars = Counter[Node](), cache.all_pars(book) if stale else {}
    while queue:
        _, node = heapq.heappop(queue)
        ply, opponents = stale.pop(node)
        updates[node] += 1
        value = _our_turn(book, node, opponents, pars) if node.ours else _their_turn(book, node)
        if not _is_close(cache.node_value(book, node), value):
            cache.put_node_value(book, node, value)
            for parent in cache.parents(book, node) if updates[node] < _MOST_UPDATES else ():
                if parent not in stale:
                    stale[parent] = ply - 1, set()
                    heapq.heappush(queue, (1 - ply, parent))


def evidence_with(
    book: Book, position: int, analysis: Search | None, pars: Mapping[int, Par] | None = None
) -> dict[str, Evidence]:
    """What the book would know of our moves there, with this analysis. It stores nothing."""
    node, pars = Node(position, True), cache.all_pars(book) if pars is None else pars
    known = cache.latest_visits(book, node), cache.child_values(book, node)
    return with_stats(imported_at(book, position), analysis, *known, pars, book.params)


def _our_turn(
    book: Book, node: Node, opponents: set[int], pars: dict[int, Par]
) -> NodeValue | None:
    moves = evidence_with(book, node.position, analysis_at(book, node.position), pars)
    # Most moves of a game are no book moves, and lead to nothing that the choice would read.
    stats = {
        move: own.stats
        for move, own in moves.items()
        if own.stats and (own.is_imported or own.stats.evaluation_games or own.is_losing)
    }
    cache.put_move_stats(book, node.position, stats)
    for opponent in opponents - {ANYONE}:
        played = by_move(cache.latest_visits(book, node, opponent)) if stats else {}
        records = {
            move: record_of(played[move], stats[move].backed_up, pars, book.params, pooled=False)[0]
            for move in played.keys() & stats
        }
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
