"""Weigh all the evidence on our moves in one position. docs/learning.md has the method."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from uci_proxy.book.evidence import THINKING, Evidence
from uci_proxy.book.experience import Experience
from uci_proxy.book.opinions import Opinions
from uci_proxy.book.outlook import Outlook, alarm, mixture, with_expected
from uci_proxy.book.policy import Policy
from uci_proxy.book.posterior import Posterior, posteriors, priors, thinking_bar
from uci_proxy.book.recent import Recent
from uci_proxy.game.result import Tally
from uci_proxy.stats.belief import GAME_VARIANCE, Belief

GAMES_PER_EVALUATION = 80.0
MOST_EVALUATION_GAMES = 1500.0
"""Evaluations share their errors, so any number of them is worth no more than this."""
OLD_WEIGHT = 0.5
_EXTREME = 0.005
_POLICY = Policy()
_UNKNOWN = Outlook()
_NOTHING = Evidence()


class Handicaps(NamedTuple):
    recent: float
    old: float


class _Faded(NamedTuple):
    visits: float = 0.0
    games: float = 0.0
    points: float = 0.0
    draws: float = 0.0


def appraise(
    moves: Mapping[str, Evidence],
    opinions: Opinions,
    visits: Recent,
    after: Mapping[str, Outlook],
    handicaps: Handicaps,
) -> tuple[dict[str, Experience], Outlook]:
    """`visits` are the games that count as recent; the rest of `moves`' results are old."""
    recent = {move: _faded(*weights) for move, weights in visits.weights.items()}
    listed = priors(moves, 0, _POLICY.imported_cap)
    experiences, supports = {}, {}
    for move in sorted({*moves, *opinions.moves, *recent} - {THINKING}):
        outlook = after.get(move, _UNKNOWN)
        opinion = opinions.on(move)
        guess = opinion.score
        if move in listed and move not in opinions.moves:
            guess = min(listed[move].score, 1.0 if guess is None else guess)
        backed_up, supports[move] = _backed_up(guess, opinion.support, outlook)
        own = recent.get(move) or _Faded()
        results, draws = _results(moves.get(move, _NOTHING).played, own, handicaps)
        results = Belief(results.score + outlook.gain, results.games)
        worth = supports[move] and 1 / (
            1 / (GAMES_PER_EVALUATION * supports[move]) + 1 / MOST_EVALUATION_GAMES
        )
        score, weight = Belief(backed_up, worth).checked_by(results).plus(results)
        if weight:
            experiences[move] = Experience(
                score=max(_EXTREME, min(score, 1 - _EXTREME)),
                weight=weight,
                games=results.games,
                draws=draws,
                visits=own.visits,
                evaluation=opinion.score if move in opinions.moves else None,
                backed_up=backed_up if worth else None,
                origin=opinion.origin,
                engine=opinion.engine,
                effort=opinion.effort,
            )
    if opinions.best is not None:
        experiences[THINKING] = Experience(opinions.best, 0.0)
    return experiences, _outlook(moves, experiences, supports, after)


def _faded(lost: float, drawn: float, won: float, unknown: float) -> _Faded:
    games = lost + drawn + won
    return _Faded(games + unknown, games, won + drawn / 2, drawn)


def _backed_up(guess: float | None, support: float, outlook: Outlook) -> tuple[float, float]:
    """The value after the known replies; for the others `guess` stands."""
    if not outlook.support:
        return guess or 0.0, support
    if guess is None:
        return outlook.value, outlook.coverage * outlook.support
    covered = outlook.coverage * alarm(guess, outlook.value)
    share = covered / (covered + 1 - outlook.coverage)
    if not support:
        return guess + share * (outlook.value - guess), share * outlook.support
    return mixture([(1 - share, guess, support), (share, outlook.value, outlook.support)])


def _results(played: Tally, own: _Faded, handicaps: Handicaps) -> tuple[Belief, float]:
    """Old games count half, and far less once the recent ones contradict them."""
    recent = Belief(own.points / own.games - handicaps.recent, own.games) if own.games else Belief()
    rest = played.games - own.games
    if rest < 1e-6:
        return recent, own.draws
    score = (played.wins + played.draws / 2 - own.points) / rest
    old = Belief(max(0.0, min(score, 1.0)) - handicaps.old, OLD_WEIGHT * rest).checked_by(recent)
    return recent.plus(old), own.draws + old.games * max(0.0, played.draws - own.draws) / rest


def _outlook(
    moves: Mapping[str, Evidence],
    experiences: Mapping[str, Experience],
    supports: Mapping[str, float],
    after: Mapping[str, Outlook],
) -> Outlook:
    """What our games found here, plus what we gain by choosing as we now would.

    The priors' pull is left out, or a deep finding would be shrunk once more at every ply.
    """
    moves = {
        **{move: evidence._replace(experience=None) for move, evidence in moves.items()},
        **{m: moves.get(m, _NOTHING)._replace(experience=e) for m, e in experiences.items()},
    }
    known = posteriors(moves, _POLICY.frequency, _POLICY.imported_cap)
    chances = rough_chances(known)
    met = {move: own.visits for move, own in experiences.items() if own.visits}
    scores = {move: own.score for move, own in experiences.items()}
    scores |= {move: posterior.score for move, posterior in known.items()}
    shares = chances or {move: count / sum(met.values()) for move, count in met.items()}
    if not shares:
        return _UNKNOWN
    value = sum(share * scores[move] for move, share in shares.items())
    # Where the engine has a view, thinking would only play one of these moves again.
    if known and THINKING not in experiences:
        value = max(value, thinking_bar(moves, next(iter(known))))
    found, support = mixture(
        (weight, experiences[move].score - scores[move], supports[move])
        for move, weight in with_expected(met, chances).items()
        if supports.get(move)
    )
    gains = (n * (after.get(m, _UNKNOWN).gain + value - scores[m]) for m, n in met.items())
    gain = sum(gains) / sum(met.values()) if met else 0.0
    return Outlook(max(0.0, min(value + found, 1.0)) if support else 0.5, support, gain)


def rough_chances(known: Mapping[str, Posterior], least: float = 1e-6) -> dict[str, float]:
    """About how often each move is chosen, without the cost of sampling."""
    if len(known) < 2:
        return dict.fromkeys(known, 1.0)
    best = max(known.values(), key=lambda posterior: posterior.score)
    blur = GAME_VARIANCE / sum(best) + (_POLICY.tolerance / 2) ** 2
    # A logistic curve that is close to the normal one.
    odds = {
        move: math.exp(1.7 * (own.score - best.score) / math.sqrt(blur + GAME_VARIANCE / sum(own)))
        for move, own in known.items()
    }
    total = sum(odds.values())
    return {move: odd / total for move, odd in odds.items() if odd >= least}
