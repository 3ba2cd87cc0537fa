"""Results as a distribution over scores, and the Elo that they suggest."""

import math
import statistics
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from uci_proxy.stats.stopping import Stop, allowing_for

NELO_SCALE = 800 / math.log(10)
Z_95 = NormalDist().inv_cdf(0.975)
_EMPTY_CELL = 0.001
"""Stands for a count of zero, as in fishtest, so that every likelihood is finite."""
_SCORE_LIMIT = 0.001
FEWEST = 10
"""With fewer observations their variance, and so the interval, is mostly luck."""


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of(score: float) -> float:
    score = min(max(score, _SCORE_LIMIT), 1 - _SCORE_LIMIT)
    return 400 * math.log10(score / (1 - score))


class Summary(NamedTuple):
    """What an estimate needs to know of any sample."""

    size: float
    mean: float
    error: float
    deviation: float
    """Of a full game's score: the unit of normalized Elo."""
    is_telling: bool
    level: float | None
    """For a difference against a third player: the Elo of both sides' pooled score."""

    def expected_score(self, elo: float) -> float:
        if self.level is None:
            return score_of(elo)
        # The further the third player is from level, the less score an Elo is worth.
        return 0.5 + score_of(self.level + elo / 2) - score_of(self.level - elo / 2)

    def elo(self, score: float) -> float:
        if self.level is None:
            return elo_of(score)
        pooled, half_gap = score_of(self.level), (score - 0.5) / 2
        return elo_of(pooled + half_gap) - elo_of(pooled - half_gap)


class Sample(NamedTuple):
    scores: tuple[float, ...]
    counts: tuple[float, ...]
    games_each: int = 1
    """How many independent games' worth of precision one observation would have."""
    level: float | None = None

    @classmethod
    def of(cls, counts: Sequence[float]) -> "Sample":
        """Three counts are games and five are pairs, worst first."""
        last = len(counts) - 1
        scores = tuple(cell / last for cell in range(last + 1))
        return cls(scores, tuple(count or _EMPTY_CELL for count in counts), last // 2)

    @classmethod
    def of_differences(cls, counts: Sequence[float], pooled_score: float) -> "Sample":
        """Nine counts of A's pair less B's, from -2 to +2 points; scored as 1/2 + the gap."""
        scores = tuple((cell - 2) / 4 for cell in range(9))
        return cls(scores, tuple(count or _EMPTY_CELL for count in counts), 1, elo_of(pooled_score))

    @property
    def size(self) -> float:
        return sum(self.counts)

    def moments(self, weights: Sequence[float] | None = None) -> tuple[float, float]:
        """The mean score and its variance."""
        cells = list(zip(self.scores, weights or self.counts, strict=True))
        total = sum(weight for _, weight in cells)
        mean = sum(score * weight for score, weight in cells) / total
        return mean, sum(weight * (score - mean) ** 2 for score, weight in cells) / total

    @property
    def summary(self) -> Summary:
        mean, variance = self.moments()
        is_telling = self.size >= FEWEST and sum(n > _EMPTY_CELL for n in self.counts) > 1
        error, deviation = math.sqrt(variance / self.size), math.sqrt(variance * self.games_each)
        return Summary(self.size, mean, error, deviation, is_telling, self.level)


class Estimate(NamedTuple):
    """Logistic Elo with its 95% interval, normalized Elo, and the likelihood of superiority."""

    score: float
    elo: float
    elo_error: float
    elo_low: float
    elo_high: float
    nelo: float
    nelo_error: float
    los: float
    degenerate: bool
    """The results are too few or too one-sided for these figures to mean anything."""


def estimate(sample: Summary, stops: Sequence[Stop] = ()) -> Estimate:
    """With `stops`, for a sample whose size a sequential test chose."""
    mean, error = sample.mean, sample.error
    if stops and sample.is_telling:
        found = [allowing_for(stop, mean, error, sample.size) for stop in stops]
        low, high = found[-1][0], found[0][2]
        mean, los = (statistics.fmean(own[index] for own in found) for index in (1, 3))
    else:
        low, high = mean - Z_95 * error, mean + Z_95 * error
        los = NormalDist().cdf((mean - 0.5) / error)
    return Estimate(
        score=mean,
        elo=sample.elo(mean),
        elo_error=(sample.elo(high) - sample.elo(low)) / 2,
        elo_low=sample.elo(low),
        elo_high=sample.elo(high),
        nelo=NELO_SCALE * (mean - 0.5) / sample.deviation,
        nelo_error=NELO_SCALE * (high - low) / 2 / sample.deviation,
        los=los,
        degenerate=not sample.is_telling or not _SCORE_LIMIT < low < high < 1 - _SCORE_LIMIT,
    )
