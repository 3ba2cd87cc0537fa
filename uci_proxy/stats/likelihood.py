"""The log-likelihood ratio of the generalised SPRT.

It compares the likeliest distributions that satisfy each hypothesis, as fishtest does. Under a
constraint E[g] = 0 the likeliest is q = p / (1 + lambda * g), for the one lambda that fits.
"""

import math
from collections.abc import Sequence
from enum import StrEnum

from uci_proxy.errors import UserError
from uci_proxy.stats.judged import JudgedSample
from uci_proxy.stats.sample import NELO_SCALE, Sample, score_of

_STEPS = 200


class Model(StrEnum):
    NORMALIZED = "normalized"
    LOGISTIC = "logistic"
    BAYESELO = "bayeselo"


def llr(sample: Sample | JudgedSample, elo0: float, elo1: float, model: Model) -> float:
    if isinstance(sample, JudgedSample):
        return sample.llr(mean_under(sample, elo0, model), mean_under(sample, elo1, model))
    if sample.counts > sample.counts[::-1]:
        # Rounding would otherwise treat A and B differently where nearly all games end alike.
        return llr(sample._replace(counts=sample.counts[::-1]), -elo0, -elo1, model)
    return _misfit(sample, elo0, model) - _misfit(sample, elo1, model)


def _misfit(sample: Sample, elo: float, model: Model) -> float:
    """How much log-likelihood the sample loses by being held to `elo`."""
    if model is Model.NORMALIZED:
        gaps = _normalized_gaps(sample, elo)
    else:
        target = mean_under(sample, elo, model)
        gaps = [score - target for score in sample.scores]
    tilt = _tilt(sample.counts, gaps)
    return sum(n * math.log1p(tilt * gap) for n, gap in zip(sample.counts, gaps, strict=True))


def mean_under(sample: Sample | JudgedSample, elo: float, model: Model) -> float:
    """The mean score that a hypothesis claims."""
    if model is Model.BAYESELO and isinstance(sample, Sample):
        return _bayes_score(sample, elo)
    if model is Model.NORMALIZED:
        return 0.5 + elo / NELO_SCALE * sample.summary.deviation
    return sample.summary.expected_score(elo)


def _bayes_score(sample: Sample, elo: float) -> float:
    if len(sample.counts) != 3:
        raise UserError("BayesElo has no model of pairs. Use single games or another --model.")
    losses, draws, wins = sample.counts
    draw_elo = 200 * math.log10((draws + losses) * (draws + wins) / (wins * losses))
    score = 0.5 + (score_of(elo - draw_elo) - score_of(-elo - draw_elo)) / 2
    return min(max(score, 0.001), 0.999)


def _normalized_gaps(sample: Sample, elo: float) -> list[float]:
    """The constraint holds q's own mean and deviation, so it is solved until those settle."""
    t_value = elo / NELO_SCALE * math.sqrt(sample.games_each)
    mean, variance = sample.moments([1.0] * len(sample.counts))
    for _ in range(_STEPS):
        half = t_value * math.sqrt(variance) / 2
        gaps = [s - 0.5 - half * (1 + (s - mean) ** 2 / variance) for s in sample.scores]
        tilt = _tilt(sample.counts, gaps)
        before = mean, variance
        mean, variance = sample.moments(
            [n / (1 + tilt * gap) for n, gap in zip(sample.counts, gaps, strict=True)]
        )
        if math.dist(before, (mean, variance)) < 1e-11:
            break
    return gaps


def _tilt(counts: Sequence[float], gaps: Sequence[float]) -> float:
    """The root of sum(n * g / (1 + x * g)), by Newton's method kept inside a bracket."""
    if not min(gaps) < 0 < max(gaps):
        raise UserError("no distribution of results fits these bounds. Choose smaller ones.")
    low, high, tilt = -1 / max(gaps), -1 / min(gaps), 0.0
    for _ in range(_STEPS):
        value = slope = 0.0
        for count, gap in zip(counts, gaps, strict=True):
            term = gap / max(1 + tilt * gap, 1e-300)
            value += count * term
            slope += count * term * term
        low, high = (tilt, high) if value > 0 else (low, tilt)
        step = value / slope
        if abs(step) < 4e-16 * max(1, abs(tilt)):
            break
        following = tilt + step if low < tilt + step < high else (low + high) / 2
        if following in (low, high):
            break
        tilt = following
    return tilt
