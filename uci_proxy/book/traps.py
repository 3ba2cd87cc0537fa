"""Favour the sound moves after which the opponent's natural reply swings down."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from uci_proxy.book.occasion import ANYONE
from uci_proxy.book.policy import Policy
from uci_proxy.book.posterior import Posterior
from uci_proxy.book.profiles import opponent_depth
from uci_proxy.book.store import Book
from uci_proxy.stats.curve import USUAL_SLOPE, expected_score

_MOST_OF_THE_WAY = 0.9
"""To a sure win: a posterior needs some weight on every result."""


class Bait(NamedTuple):
    against_best: float
    """Our score if the opponent finds the best reply."""
    lure: float
    """What its natural reply is expected to give us on top."""


def baits_at(book: Book, position: int, depth: int) -> dict[str, Bait]:
    rows = book.db.execute(
        "SELECT move, best, lures FROM links CROSS JOIN depths ON depths.position = child"
        " WHERE links.position = ?",
        (position,),
    )
    return {
        move: Bait(expected_score(-best, USUAL_SLOPE), json.loads(lures)[:depth][-1])
        for move, best, lures in rows
    }


def sound_lures(
    known: Mapping[str, Posterior], baits: Mapping[str, Bait], tolerance: float
) -> dict[str, float]:
    """For the moves within the tolerance of the best, both on our record and against best play."""
    if not known or not baits:
        return {}
    floors = {m: baits[m].against_best if m in baits else own.score for m, own in known.items()}
    least_score = max(own.score for own in known.values()) - tolerance
    least_floor = max(floors.values()) - tolerance
    return {
        move: baits[move].lure
        for move, own in known.items()
        if move in baits and own.score >= least_score and floors[move] >= least_floor
    }


def with_traps(
    book: Book, position: int, known: dict[str, Posterior], policy: Policy, opponent: int = ANYONE
) -> dict[str, Posterior]:
    """The posteriors that the choice samples: with traps on, each raised by its lure."""
    if not policy.traps or len(known) < 2:
        return known
    baits = baits_at(book, position, opponent_depth(book, opponent, policy))
    lures = sound_lures(known, baits, policy.tolerance)
    return known | {move: _raised(known[move], lure) for move, lure in lures.items()}


def _raised(posterior: Posterior, gain: float) -> Posterior:
    wins, draws, losses = posterior
    share = min(gain / (1 - posterior.score), _MOST_OF_THE_WAY)
    return Posterior(wins + share * (draws + losses), (1 - share) * draws, (1 - share) * losses)
