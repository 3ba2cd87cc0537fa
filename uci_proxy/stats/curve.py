"""The logistic curve from an engine's centipawns to the score that follows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

USUAL_SLOPE = 0.005
_SLOPE_SPREAD = 0.002
_SLOPES = (0.001, 0.02)
_NEWTON_STEPS = 6


class Bin(NamedTuple):
    cp: float
    games: float
    points: float


def expected_score(cp: float, slope: float) -> float:
    return 0.5 + math.tanh(slope * cp / 2) / 2


def fit_slope(bins: Sequence[Bin]) -> float:
    """By maximum posterior. A free intercept keeps the opponents' strength out of the slope."""
    slope, shift = USUAL_SLOPE, 0.0
    for _ in range(_NEWTON_STEPS if bins else 0):
        bend_slope, bend_both, bend_shift = _SLOPE_SPREAD**-2, 0.0, 1.0
        pull_slope, pull_shift = (USUAL_SLOPE - slope) * bend_slope, -shift
        for cp, games, points in bins:
            score = expected_score(slope * cp + shift, 1)
            miss, bend = points - games * score, games * max(score * (1 - score), 0.02)
            pull_slope, pull_shift = pull_slope + miss * cp, pull_shift + miss
            bend_slope += bend * cp * cp
            bend_both += bend * cp
            bend_shift += bend
        step = (pull_slope * bend_shift - pull_shift * bend_both) / (
            bend_slope * bend_shift - bend_both**2
        )
        step = min(max(slope + step, _SLOPES[0]), _SLOPES[1]) - slope
        slope += step
        shift += min(max((pull_shift - bend_both * step) / bend_shift, -1), 1)
    return slope
