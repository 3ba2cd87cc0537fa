"""A's and B's rounds as a sample: by their results, or by the judge's expected scores.

With a third player, a round's score is 1/2 plus A's mean against it, less B's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uci_proxy.match.judge import Judge
from uci_proxy.match.worker import Round
from uci_proxy.stats.judged import JudgedSample
from uci_proxy.stats.sample import Sample, elo_of

A, B = 0, 1
_CONTRADICTING_Z = 2.576
"""Chance passes it in one test of a hundred."""


class Results:
    def __init__(self, third_party: bool, single_games: bool = False) -> None:
        self._third_party, self._single_games = third_party, single_games
        self.singles, self.pairs, self.differences = [0] * 3, [0] * 5, [0] * 9
        self._half_points = 0

    def add(self, finished: Round) -> None:
        own = [game.result_for(A) for game in finished.games[:2]]
        self.pairs[sum(own)] += 1
        for half_points in own:
            self.singles[half_points] += 1
        if self._third_party:
            others = sum(game.result_for(B) for game in finished.games[2:])
            self.differences[4 + sum(own) - others] += 1
            self._half_points += sum(own) + others

    @property
    def sample(self) -> Sample:
        if self._third_party:
            pooled = (self._half_points + 1) / (8 * sum(self.pairs) + 2)
            return Sample.of_differences(self.differences, pooled)
        return Sample.of(self.singles if self._single_games else self.pairs)


class Audit(NamedTuple):
    """The rounds that were played to their end: their mean result less their expected score."""

    games: int
    surplus: float
    error: float

    @property
    def contradicts(self) -> bool:
        return abs(self.surplus) > _CONTRADICTING_Z * self.error


class Judged:
    def __init__(self, judges: Sequence[Judge], third_party: bool) -> None:
        """A judge for each opponent, in the order of the rounds. Several may be the same one."""
        self._judges, self._third_party = judges, third_party
        self._count, self._sum, self._squares, self._pooled = 0, 0.0, 0.0, 0.0
        self._gradients = {id(judge): np.zeros(len(judge.curve.weights)) for judge in judges}
        self._surpluses: list[float] = []

    def add(self, finished: Round, is_played_out: bool) -> None:
        judge = self._judges[finished.number % len(self._judges)]
        score, surplus = 0.5 * self._third_party, 0.0
        for index, game in enumerate(finished.games):
            side, weight = (A, 0.5) if index < 2 else (B, -0.5)
            expected, gradient = judge.expected(game, side)
            score += weight * expected
            surplus += weight * (game.result_for(side) / 2 - expected)
            self._pooled += expected / len(finished.games)
            self._gradients[id(judge)] += weight * gradient
        self._count, self._sum = self._count + 1, self._sum + score
        self._squares += score**2
        if is_played_out:
            self._surpluses.append(surplus)

    @property
    def sample(self) -> JudgedSample:
        count, judges = max(self._count, 1), {id(judge): judge for judge in self._judges}
        mean = self._sum / count if self._count else 0.5
        # A pair halves a game's variance, and a difference of two pairs doubles that again.
        games_each = 1 if self._third_party else 2
        return JudgedSample(
            self._count,
            mean,
            max(0.0, self._squares - self._count * mean**2),
            float(np.mean([judge.usual_variance for judge in self._judges])) / games_each,
            float(np.mean([judge.curve.later_variance for judge in self._judges])) / games_each,
            sum(judges[key].curve.variance(own / count) for key, own in self._gradients.items()),
            games_each,
            elo_of((self._pooled + 0.5) / (self._count + 1)) if self._third_party else None,
        )

    @property
    def audit(self) -> Audit:
        sample, rounds = self.sample, len(self._surpluses)
        error = math.sqrt(sample.later_variance / max(rounds, 1) + sample.curve_variance)
        games = rounds * (4 if self._third_party else 2)
        return Audit(games, sum(self._surpluses) / max(rounds, 1), error)
