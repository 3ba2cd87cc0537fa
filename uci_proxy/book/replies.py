"""What the opponent is likely to play."""

from collections.abc import Mapping

from uci_proxy.book.analyses import Scores, scores_at
from uci_proxy.book.depths import depths_at
from uci_proxy.book.evidence import Evidence, counts_at
from uci_proxy.book.outlook import with_expected
from uci_proxy.book.recent import recent_at
from uci_proxy.book.store import Book
from uci_proxy.game.depths import DepthTable
from uci_proxy.stats.choice import USUAL_SKILL
from uci_proxy.stats.lures import natural_moves
from uci_proxy.stats.swing import distances


def expected_replies(
    moves: Mapping[str, Evidence],
    analysis: Scores | None,
    table: DepthTable | None,
    depth: int | None = None,
) -> dict[str, float]:
    """Weights before any reply was met: from the imported moves and the choice model.

    `depth` is how deep the opponent looks, if that is known.
    """
    imported = {move: own.imported.games or own.weight for move, own in moves.items()}
    if table and depth:
        modelled = natural_moves(distances(table.scores), depth)
    else:
        scores = {m: [cp] for m, cp in analysis.cps.items()} if analysis else {}
        gaps = distances(scores or (table.scores if table else {}))
        modelled = USUAL_SKILL.chances({move: own[-1] for move, own in gaps.items()})
    shares: dict[str, float] = {}
    for weights in (imported, modelled):
        total = sum(weights.values())
        for move in filter(weights.get, weights):
            shares[move] = shares.get(move, 0.0) + weights[move] / total
    return shares


def likely_replies(book: Book, position: int, depth: int | None = None) -> dict[str, float]:
    """Weights, in which a few replies that were met outweigh all expectations."""
    known = counts_at(book, position), scores_at(book, position), depths_at(book, position)
    met = recent_at(book, position, False).counts
    return with_expected(met, expected_replies(*known, depth))
