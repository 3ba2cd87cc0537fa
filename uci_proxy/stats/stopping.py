"""An estimate and an interval for a sample that a sequential test has ended.

A test stops just when luck has carried it to a bound, so the plain mean lies too far out. Here
the outcomes are ranked as the test ranks them: an early H1, a late one, no verdict, a late H0, an
early one. The estimate is the truth under which half of all outcomes would rank above this one,
and the interval's ends are those for 2.5% and 97.5% (the stagewise ordering; Siegmund, 1978).

The summed scores are taken for a Brownian motion, scaled so that the test ends at time 1.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

_OVERSHOOT = 0.583
"""The mean, in standard deviations of one step, by which a walk passes a bound."""
_FARTHEST = 60.0
_HALVINGS = 24


class Stop(NamedTuple):
    scores: tuple[float, float]
    """The mean under H0, and under H1."""
    bounds: tuple[float, float]
    crossed: int
    """-1 for the lower bound, 1 for the upper one, 0 for neither."""


def allowing_for(
    stop: Stop, mean: float, error: float, size: float
) -> tuple[float, float, float, float]:
    """The interval's low end, the estimate, the high end, and the chance of a mean above 1/2."""
    middle, gap = sum(stop.scores) / 2, stop.scores[1] - stop.scores[0]
    end, overshoot = (mean - middle) / error, _OVERSHOOT / math.sqrt(size)
    below, above = (abs(bound * error / gap) + overshoot for bound in stop.bounds)
    if gap < 0:
        below, above = above, below
    crossed = stop.crossed if stop.crossed * gap * end > 0 else 0

    def ranks_higher(drift: float) -> float:
        # The walk's own end stands for the bound that it crossed, overshoot and all.
        if crossed and end > 0:
            return _leaves_above(drift, below, end)
        if crossed:
            return 1 - _leaves_above(-drift, above, -end)
        low, high = max(below, overshoot - end), max(above, end + overshoot)
        return _leaves_above(drift, low, high) + _ends_above(drift, low, high, end)

    low, median, high = (
        middle + error * _root(ranks_higher, share, end) for share in (0.025, 0.5, 0.975)
    )
    return low, median, high, max(0.0, min(1 - ranks_higher((0.5 - middle) / error), 1.0))


def _root(rising: Callable[[float], float], target: float, near: float) -> float:
    low, high = near - _FARTHEST, near + _FARTHEST
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < target else (low, middle)
    return (low + high) / 2


def _images(width: float) -> list[float]:
    """Two absorbing bounds act as an endless row of mirrors; the far ones no longer count."""
    count = min(int(4 / width) + 1, 200)
    return [2 * index * width for index in range(-count, count + 1)]


def _leaves_above(drift: float, below: float, above: float) -> float:
    """The chance to reach `above` by time 1, and before `-below`."""
    total = 0.0
    for image in _images(below + above):
        far = abs(above + image)
        both = _weighted(drift * (above - far), drift - far)
        both += _weighted(drift * (above + far), -drift - far)
        total += math.copysign(both, above + image)
    return total


def _ends_above(drift: float, below: float, above: float, end: float) -> float:
    """The chance to have reached neither bound at time 1, and to stand above `end`."""

    def mass(source: float) -> float:
        low, high = end - source - drift, above - source - drift
        low, high = (-high, -low) if low > 0 else (low, high)
        return _weighted(drift * source, high) - _weighted(drift * source, low)

    return sum(mass(image) - mass(2 * above + image) for image in _images(below + above))


def _weighted(exponent: float, z: float) -> float:
    """exp(exponent) times the normal distribution function at z, where either may overflow."""
    if z > -30:
        return math.exp(min(exponent + math.log(math.erfc(-z / math.sqrt(2)) / 2), 700))
    return math.exp(min(exponent - z * z / 2, 700)) / (-z * math.sqrt(2 * math.pi))
