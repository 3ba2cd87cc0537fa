"""Sequential tests on invented games, whose truth is known. benchmarks/ runs them at length."""

import functools
import math
import random

import numpy as np

from uci_proxy.game.line import Line
from uci_proxy.game.result import Result, Source, Verdict
from uci_proxy.match.game import Played, Reading
from uci_proxy.match.judge import fitted
from uci_proxy.match.setup import Adjudication, Judging, Limits, Setup, Side
from uci_proxy.match.standings import Question, Standings
from uci_proxy.match.worker import Game, Round
from uci_proxy.stats.sample import Sample, estimate, score_of
from uci_proxy.stats.sprt import Finding, SequentialTest

_SPREAD_CP, _SLOPE = 90, 0.006
"""So the judged scores have about a seventh of the results' variance, as in real games."""
_SETUP = Setup((Side("A"), Side("B")), Limits(), Adjudication(), judging=Judging(30))


def half_points(rng, elo):
    score = score_of(elo)
    return rng.choices((0, 1, 2), (0.85 - score, 0.3, score - 0.15))[0]


def pair(rng, elo):
    """White's advantage makes the two games of a pair unlike."""
    win = score_of(elo)
    return sum(
        rng.choices((0, 1, 2), (0.85 - s, 0.3, s - 0.15))[0] for s in (win + 0.05, win - 0.05)
    )


def stopped(sprt, elo, seed, three_way=False):
    """The estimate at the end of one test."""
    rng, test, counts = random.Random(f"{elo}/{seed}"), SequentialTest(sprt, three_way), [0] * 5
    while test.finding is Finding.UNDECIDED:
        counts[pair(rng, elo)] += 1
        test.update(sample := Sample.of(counts))
    return estimate(sample.summary, test.stops(sample))


def _game(rng, white, lead):
    cp = rng.gauss(25 + (-lead if white else lead), _SPREAD_CP)
    score = 1 / (1 + math.exp(-_SLOPE * cp))
    draws = 0.8 * min(score, 1 - score)
    [result] = rng.choices(list(Result)[:3], (score - draws / 2, 1 - score - draws / 2, draws))
    played = Played(Line(), (), Verdict(result, Source.RULES), reading=Reading(30, cp, 1.0))
    return Game(white, 1 - white, ("", ""), played)


@functools.cache
def _lead_for(elo):
    """The centipawns at the judged ply that are truly worth that much."""
    noise = np.random.default_rng(0).normal(0, _SPREAD_CP, 100_000)
    noise, leads = np.r_[noise + 25, -noise - 25], np.linspace(0, 200, 41)
    scores = [np.mean(1 / (1 + np.exp(-_SLOPE * (lead + noise)))) for lead in leads]
    return float(np.interp(score_of(elo), scores, leads))


def judged(sprt, elo, seed):
    """One test with a calibration of its own: its finding, and whether its interval is right."""
    rng, standings = random.Random(f"judged {elo}/{seed}"), Standings(Question(sprt), _SETUP)
    standings.appoint([fitted([_game(rng, n % 2, 0) for n in range(400)], is_even=True)])
    while not standings.has_ended:
        games = tuple(_game(rng, white, _lead_for(elo)) for white in (0, 1))
        standings.add(Round(standings.games // 2, games), is_varied=True)
    found = standings.estimate
    return standings.finding, found.elo_low < elo < found.elo_high
