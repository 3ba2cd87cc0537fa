"""What a position is worth: by our choice there, or by the opponent's replies."""

import math
from collections.abc import Mapping, Sequence

from uci_proxy.book.model.belief import Belief, mixture
from uci_proxy.book.model.context import ANY_CONTEXT
from uci_proxy.book.model.evidence import Evidence, Visit
from uci_proxy.book.model.move_values import NodeValue
from uci_proxy.book.model.params import ModelParams
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import OutOfBook, playable
from uci_proxy.book.model.sampling import rough_chances
from uci_proxy.book.model.trust import search_games
from uci_proxy.game.search import Search
from uci_proxy.stats.choice import USUAL_SKILL
from uci_proxy.stats.curve import expected_score
from uci_proxy.stats.swing import distances


def our_turn(moves: Mapping[str, Evidence], params: ModelParams) -> NodeValue | None:
    """What the default policy would get. Results stay out, as each earlier move has its own."""
    values = {
        move: Belief(stats.backed_up, stats.evaluation_games)
        for move, own in moves.items()
        if (stats := own.stats) and stats.evaluation_games
    }
    if not values:
        return None
    known = playable(moves, Policy(), ANY_CONTEXT, params)
    if isinstance(known, OutOfBook):
        return NodeValue(*max(values.values()))
    parts = (
        (share, values.get(move) or Belief(known[move].score, params.prior_games))
        for move, share in rough_chances(known).items()
    )
    return NodeValue(*mixture(parts))


def expected_replies(
    moves: Mapping[str, Evidence], modelled: Mapping[str, float]
) -> dict[str, float]:
    """Weights before any reply was met: from the imported moves, and from a model of the player."""
    shares: dict[str, float] = {}
    for weights in ({m: own.imported.games or own.weight for m, own in moves.items()}, modelled):
        total = sum(weights.values())
        shares |= {m: shares.get(m, 0.0) + weights[m] / total for m in weights if weights[m]}
    return shares


def thinking_replies(analysis: Search | None, params: ModelParams) -> dict[str, float]:
    """What a quick search would play, by the choice model."""
    scores = {move: [cp] for move, cp in analysis.scores.items()} if analysis else {}
    return USUAL_SKILL.chances({m: gaps[0] for m, gaps in distances(scores, params.slope).items()})


def reply_weights(
    visits: Sequence[Visit], expected: Mapping[str, float], params: ModelParams
) -> dict[str, float]:
    """A few replies that were met, newest first, outweigh all expectations."""
    total, fading = sum(expected.values()), 0.5 ** (1 / params.half_life)
    weights = {move: params.unforeseen_visits * share / total for move, share in expected.items()}
    for age, visit in enumerate(visits):
        weights[visit.move] = weights.get(visit.move, 0.0) + fading**age
    return weights


def their_turn(
    moves: Mapping[str, Evidence],
    analysis: Search | None,
    visits: Sequence[Visit],
    children: Mapping[str, NodeValue],
    params: ModelParams,
) -> NodeValue | None:
    expected = expected_replies(moves, thinking_replies(analysis, params))
    known, unknown = [], 0.0 if expected else params.unforeseen_visits
    for move, weight in reply_weights(visits, expected, params).items():
        if move in children:
            value = Belief(*children[move][:2])
        elif analysis and move in analysis.scores:
            theirs = expected_score(analysis.scores[move], params.slope)
            value = Belief(1 - theirs, search_games(analysis.effort, params))
        else:
            unknown += weight
            continue
        shortfall = max(0.0, params.refuted_below - value.score)
        known.append((weight * math.exp(params.refutation_rise * shortfall), value))
    covered = sum(weight for weight, _ in known)
    return NodeValue(*mixture(known), covered / (covered + unknown)) if covered else None
