"""How many games a test should take."""

import math
from statistics import NormalDist
from typing import NamedTuple

from uci_proxy.errors import UserError
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.sample import NELO_SCALE
from uci_proxy.stats.sprt import Sprt, wald_bounds

ASSUMED_DRAWS = 0.4
"""Normalized bounds need no such guess."""


class Plan(NamedTuple):
    under_h0: float
    under_h1: float
    midway: float
    fixed: float
    """A test of fixed size with the same error rates."""


def _z(error_rate: float) -> float:
    return -NormalDist().inv_cdf(error_rate)


def llr_variance(sprt: Sprt) -> float:
    """For each game. Under either hypothesis the LLR drifts by half of this."""
    nelo = sprt.elo1 - sprt.elo0
    if sprt.model is not Model.NORMALIZED:
        nelo /= math.sqrt(1 - ASSUMED_DRAWS)
    if sprt.model is Model.BAYESELO:
        nelo *= 1 - ASSUMED_DRAWS**2
    return (nelo / NELO_SCALE) ** 2


def steps_left(ratio: float, bounds: tuple[float, float], drift: float, variance: float) -> float:
    """The mean time until a Brownian motion that starts at `ratio` reaches a bound."""
    below, above = ratio - bounds[0], bounds[1] - ratio
    if drift < 0:
        below, above, drift = above, below, -drift
    pull = 2 * drift / variance
    if pull < 1e-6:
        return below * above / variance
    ends_above = math.expm1(-pull * below) / math.expm1(-pull * (below + above))
    return (ends_above * (below + above) - below) / drift


def plan(sprt: Sprt) -> Plan:
    variance = llr_variance(sprt)
    games = (steps_left(0, sprt.bounds, variance * drift, variance) for drift in (-0.5, 0.5, 0))
    return Plan(
        next(games), next(games), next(games), (_z(sprt.alpha) + _z(sprt.beta)) ** 2 / variance
    )


class WaldPlan(NamedTuple):
    lower_wins: float
    """After the given rounds, H0 is accepted below this many wins."""
    upper_wins: float
    rounds: Plan


def wald_plan(p0: float, p1: float, rounds: int, alpha: float, beta: float) -> WaldPlan:
    """Wald's test of a win probability `p0` against `p1`, with no draws."""
    if not (1e-9 < p0 < p1 - 1e-6 and p1 < 1 - 1e-9):
        raise UserError("--wald takes two win probabilities with 0 < P0 < P1 < 1.")
    lower, upper = wald_bounds(alpha, beta)
    per_win = math.log(p1 * (1 - p0) / (p0 * (1 - p1)))
    per_round = math.log((1 - p0) / (1 - p1))
    neutral = per_round / per_win
    spread = _z(alpha) * math.sqrt(p0 * (1 - p0)) + _z(beta) * math.sqrt(p1 * (1 - p1))
    return WaldPlan(
        (lower + rounds * per_round) / per_win,
        (upper + rounds * per_round) / per_win,
        Plan(
            ((1 - alpha) * lower + alpha * upper) / (p0 * per_win - per_round),
            (beta * lower + (1 - beta) * upper) / (p1 * per_win - per_round),
            -lower * upper / (neutral * (1 - neutral) * per_win**2),
            (spread / (p1 - p0)) ** 2,
        ),
    )
