"""What a position is worth: by our choice there, or by the opponent's replies."""

import math
from collections.abc import Mapping, Sequence

from uci_proxy.book.model.belief import UNKNOWN, Belief, Lead, NodeValue, Value, mixture
from uci_proxy.book.model.context import ANY_CONTEXT
from uci_proxy.book.model.evidence import Evidence, Visit
from uci_proxy.book.model.params import ModelParams
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import OutOfBook, playable
from uci_proxy.book.model.replies import Prediction, Shares, reply_weights
from uci_proxy.book.model.sampling import rough_chances
from uci_proxy.book.model.trust import search_games
from uci_proxy.game.search import Search
from uci_proxy.stats.curve import expected_score


def our_turn(moves: Mapping[str, Evidence], params: ModelParams) -> NodeValue | None:
    """What the default policy would get. Results stay out, as each earlier move has its own."""
    valued = {m: own.stats for m, own in moves.items() if own.stats and own.stats.evaluation_games}
    if not valued:
        return None
    general = {move: Belief(own.backed_up, own.evaluation_games) for move, own in valued.items()}
    met = {m: own._replace(score=own.score + valued[m].windfall) for m, own in general.items()}
    known = playable(moves, Policy(), ANY_CONTEXT, params)
    if isinstance(known, OutOfBook):
        return NodeValue(Value(*max(met.values())), Value(*max(general.values())))

    def value(shares: Shares, beliefs: Mapping[str, Belief]) -> Value:
        guesses = {move: Belief(own.score, params.prior_games) for move, own in known.items()}
        return Value(*mixture((shares[m], beliefs.get(m, guesses[m])) for m in shares))

    shares = rough_chances(known)
    raised = {m: own.shifted(valued[m].windfall) for m, own in known.items() if m in valued}
    leads = [(share, valued[move]) for move, share in shares.items() if move in valued]
    lead = Lead(
        1 + sum(share * own.lead_on_book for share, own in leads),
        1 + sum(share * own.lead_on_thinker for share, own in leads),
    )
    return NodeValue(value(rough_chances(known | raised), met), value(shares, general), lead)


def their_turn(
    prediction: Prediction,
    analysis: Search | None,
    visits: Sequence[Visit],
    children: Mapping[str, NodeValue],
    params: ModelParams,
) -> NodeValue | None:
    analysed = {
        move: Belief(1 - expected_score(cp, params.slope), search_games(analysis.effort, params))
        for analysis in filter(None, [analysis])
        for move, cp in analysis.scores.items()
    }
    expected = prediction.shares()
    met = _over_replies(
        reply_weights(visits, expected, params),
        analysed | {move: own.met.belief for move, own in children.items()},
        0.0 if expected else params.unforeseen_visits,
        params,
    )
    values = analysed | {move: own.predicted.belief for move, own in children.items()}
    predicted = _over_replies(expected, values, 0.0, params)
    return NodeValue(met, predicted, _lead(prediction, children)) if met.coverage else None


def _over_replies(
    weights: Shares, values: Mapping[str, Belief], unknown: float, params: ModelParams
) -> Value:
    known = []
    for move, weight in weights.items():
        if (value := values.get(move)) and value.games:
            shortfall = max(0.0, params.refuted_below - value.score)
            known.append((weight * math.exp(params.refutation_rise * shortfall), value))
        else:
            unknown += weight
    covered = sum(weight for weight, _ in known)
    return Value(*mixture(known), covered / (covered + unknown)) if covered else UNKNOWN


def _lead(prediction: Prediction, children: Mapping[str, NodeValue]) -> Lead:
    """By predicted replies alone: a line that one opponent repeats is no lead over others."""

    def mean(shares: Shares, field: int) -> float:
        return sum(shares.get(move, 0) * own.lead[field] for move, own in children.items())

    on_thinker, in_book = mean(prediction.shares(is_thinking=True), 1), prediction.in_book
    on_book = in_book * (mean(prediction.from_book, 0) - 1) + (1 - in_book) * on_thinker
    return Lead(on_book, on_thinker)
