"""What the opponent is likely to play."""

import math
from collections.abc import Mapping

from uci_proxy.book.analyses import Scores, scores_at
from uci_proxy.book.evidence import Evidence, counts_at
from uci_proxy.book.outlook import faded_counts, with_expected
from uci_proxy.book.store import Book
from uci_proxy.book.visits import recent_visits

_TEMPERATURE_CP = 25


def expected_replies(moves: Mapping[str, Evidence], analysis: Scores | None) -> dict[str, float]:
    """Weights before any reply was met: from the imported moves and the analysed ones."""
    imported = {move: own.imported.games or own.weight for move, own in moves.items()}
    cps = analysis.cps if analysis else {}
    best = max(cps.values(), default=0)
    analysed = {move: math.exp((cp - best) / _TEMPERATURE_CP) for move, cp in cps.items()}
    shares: dict[str, float] = {}
    for weights in (imported, analysed):
        total = sum(weights.values())
        for move in filter(weights.get, weights):
            shares[move] = shares.get(move, 0.0) + weights[move] / total
    return shares


def likely_replies(book: Book, position: int) -> dict[str, float]:
    """Weights, in which a few replies that were met outweigh all expectations."""
    expected = expected_replies(counts_at(book, position), scores_at(book, position))
    return with_expected(faded_counts(recent_visits(book, position, False)), expected)
