"""Which moves are playable, and a Dirichlet posterior over each one's win, draw and loss."""

import math
from collections.abc import Container, Mapping
from typing import NamedTuple

from uci_proxy.book.model.context import ANY_CONTEXT, Context
from uci_proxy.book.model.evidence import Evidence, Mark, MoveStats, Prepared
from uci_proxy.book.model.params import ModelParams
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.results import against, exit_shifts, lead_shifts
from uci_proxy.book.model.trust import saved_move_worth, stands_in

_NEUTRAL = (6.0, 8.0, 6.0)
"""Games that keep a position's mean sane where it has hardly any."""
_USUAL_DRAWS = _NEUTRAL[1] / sum(_NEUTRAL)
_SMALLEST_SHARE = 0.005
_MOST_OF_THE_WAY = 0.9
"""To a sure result: a posterior needs some weight on each."""
_BAN, _PREFER = Mark.BAN.value, Mark.PREFER.value


class Posterior(NamedTuple):
    wins: float
    draws: float
    losses: float

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)

    def shifted(self, gain: float) -> "Posterior":
        """With the same weight, and its score moved by `gain`."""
        if gain < 0:
            return Posterior(*Posterior(*self[::-1]).shifted(-gain)[::-1])
        wins, draws, losses = self
        share = min(gain / (1 - self.score), _MOST_OF_THE_WAY)
        return Posterior(wins + share * (draws + losses), (1 - share) * draws, (1 - share) * losses)


class OutOfBook(NamedTuple):
    reason: str
    avoided: tuple[tuple[str, float], ...] = ()
    """Moves that the engine should not choose either, each with the score that another move must
    reach. If none does, the engine plays it after all."""


def priors(
    moves: Mapping[str, Evidence], frequency: float, imported_cap: int, params: ModelParams
) -> dict[str, Posterior]:
    """Before any game of ours: for the preferred moves, or else the common enough ones."""
    wins, draws, losses = _NEUTRAL
    most, heaviest, preferred = 0, 0.0, False
    for (won, drawn, lost), weight, mark, *_ in moves.values():
        wins, draws, losses = wins + won, draws + drawn, losses + lost
        if mark != _BAN:
            most, heaviest = max(most, won + drawn + lost), max(heaviest, weight)
            preferred |= mark == _PREFER
    total, size = wins + draws + losses, params.prior_games
    mean = (wins + draws / 2) / total
    found = {}
    for move, ((won, drawn, lost), weight, mark, *_) in moves.items():
        games = won + drawn + lost
        popularity = float(mark == _PREFER)
        if not preferred and mark != _BAN:
            by_games, by_weight = games and games / most, weight and weight / heaviest
            popularity = math.sqrt(by_games * by_weight) or by_games or by_weight
        if not popularity or popularity < frequency:
            continue
        # A rare move keeps the position's ratio of wins to draws, and loses more often.
        kept = max(_SMALLEST_SHARE, 1 + params.rarity_penalty * math.log(popularity) / mean)
        win, draw = size * kept * wins / total, size * kept * draws / total
        share = imported_cap / games if 0 < imported_cap < games else 1.0
        loss = size - win - draw
        found[move] = Posterior(win + share * won, draw + share * drawn, loss + share * lost)
    return found


def posteriors(
    moves: Mapping[str, Evidence], policy: Policy, context: Context, params: ModelParams
) -> tuple[dict[str, Posterior], float | None]:
    """For the moves that take part; and the best evaluation by a search that is trusted here."""
    listed = priors(moves, policy.frequency, policy.imported_cap, params)
    is_open = not listed or moves[next(iter(listed))].mark != _PREFER
    found, view = {}, None
    shifts = exit_shifts(moves, params) if any(own.against for own in moves.values()) else {}
    for move, (_, _, mark, stats, record, *_) in moves.items():
        prior = listed.get(move)
        is_trusted = stats and stands_in(stats.kept, context, params)
        if stats and is_trusted and stats.evaluation is not None:
            view = max(view or 0.0, stats.evaluation)
        if stats and (prior or (is_trusted and is_open and mark != _BAN)):
            score = against(stats, record, shifts.get(move, 0.0), params) if record else stats[:2]
            found[move] = _updated(prior or (0.0, 0.0, 0.0), stats, score, params)
        elif prior:
            found[move] = prior
    return found, view


def _updated(
    prior: tuple[float, float, float],
    stats: MoveStats,
    belief: tuple[float, float],
    params: ModelParams,
) -> Posterior:
    """Results that overrule an evaluation move the mean. They do not widen the posterior, or a
    loss could make a move likelier."""
    score, weight = belief
    wins, draws, losses = prior
    before = wins + draws + losses
    mean = (wins + draws / 2 + score * weight) / (before + weight)
    mean = max(_SMALLEST_SHARE, min(mean, 1 - _SMALLEST_SHARE))
    # An evaluation tells nothing about draws, so their share comes from games alone.
    filler = max(0.0, params.prior_games - before)
    drawn = (draws + filler * _USUAL_DRAWS + stats.draws) / (before + filler + stats.result_games)
    drawn = min(drawn, 1.98 * min(mean, 1 - mean))
    games = before + stats.evaluation_games + stats.result_games
    return Posterior(games * (mean - drawn / 2), games * drawn, games * (1 - mean - drawn / 2))


def is_decided(view: float | None, params: ModelParams) -> bool:
    return view is not None and max(view, 1 - view) > params.decided


def playable(
    moves: Mapping[str, Evidence],
    policy: Policy,
    context: Context,
    params: ModelParams,
    repeating: Container[str] = (),
) -> dict[str, Posterior] | OutOfBook:
    """The moves to draw from, or why the engine should think."""
    known, view = posteriors(moves, policy, context, params)
    if not known:
        if not any(own.is_listed for own in moves.values()):
            return OutOfBook("the position is not in the book")
        if posteriors(moves, policy, ANY_CONTEXT, params)[0]:
            return OutOfBook("the moves here come from far smaller searches, or another engine's")
        return OutOfBook("no book move here may be played")
    if repeating and not (known := {m: own for m, own in known.items() if m not in repeating}):
        return OutOfBook("every book move here would invite a repetition")
    sound = {move: own for move, own in known.items() if not moves[move].is_losing}
    if moves[next(iter(known))].mark == _PREFER:
        return with_favour(sound or known, moves, params)
    if is_decided(view, params):
        return OutOfBook("the game is decided")
    if not sound:
        return OutOfBook("every book move here has lost")
    for move, posterior in sound.items():
        is_from_play = moves[move].found_by == "play" and not moves[move].is_imported
        margin = params.kept_margin if is_from_play else params.sound_margin
        if posterior.score >= (params.thinking_score if view is None else view - margin):
            return with_leads(sound, moves, context, params)
    return OutOfBook("every book move here scores worse than thinking")


def with_favour(
    known: dict[str, Posterior], moves: Mapping[str, Evidence], params: ModelParams
) -> dict[str, Posterior]:
    """A repertoire's weights are its author's wish, so they stay however much else is known."""
    weights = {move: moves[move].weight for move in known if moves[move].layer}
    heaviest = max(weights.values(), default=1.0)
    return known | {
        move: known[move].shifted(params.rarity_penalty * math.log(weight / heaviest))
        for move, weight in weights.items()
    }


def with_leads(
    known: dict[str, Posterior],
    moves: Mapping[str, Evidence],
    context: Context,
    params: ModelParams,
) -> dict[str, Posterior]:
    """A searched move is lowered by the book moves that it gives up, beside the best of them; and
    further by its sharpness, since playing a worse move would not make its evaluation better."""
    if len(known) < 2:
        return known
    thinking = 0.5 if context.is_thinking is None else context.is_thinking
    # The more we have seen of an opponent here, the less another try can teach.
    seen = sum(own.against.exits for own in moves.values() if own.against)
    found, sharpness = {}, min(1 + seen / params.exit_games, params.most_sharpness)
    for move in known:
        _, _, _, stats, _, prepared, *_ = moves[move]
        sharpness = max(sharpness, stats.sharpness if stats else 1)
        if prepared and not context.is_thinking:
            # All the preparation lies behind one line, and variety would leave it.
            found[move], sharpness = prepared, params.most_sharpness
        elif stats and stats.kept:
            lead = thinking * stats.lead_on_thinker + (1 - thinking) * stats.lead_on_book
            found[move] = Prepared(0.0, lead)
    if seen:
        leads = {move: own.lead for move, own in found.items()}
        for move, shift in lead_shifts(moves, leads, params).items():
            found[move] = found[move]._replace(lead=leads[move] + shift)
    worth = saved_move_worth(context, params)
    longest = max((own.lead for own in found.values()), default=0.0)
    values = {
        m: known[m].score + gain + worth * (lead - longest) for m, (gain, lead) in found.items()
    }
    best = max(values.values(), default=0.0)
    return known | {
        move: known[move].shifted(best - sharpness * (best - value) - known[move].score)
        for move, value in values.items()
    }


def avoided(moves: Mapping[str, Evidence], params: ModelParams) -> tuple[tuple[str, float], ...]:
    """For `OutOfBook`: the banned moves, and those where games were lost."""
    found = []
    for move, own in moves.items():
        if own.mark == _BAN:
            found.append((move, 0.0))
        elif own.stats and own.is_losing:
            score = min(own.stats.score, own.stats.evaluation or 1.0)
            found.append((move, score - params.sound_margin))
    return tuple(found)
