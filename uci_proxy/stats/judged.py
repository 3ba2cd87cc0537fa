"""Expected scores as a sample. They vary far less than results, and share their curve's error."""

import math
from typing import NamedTuple

from uci_proxy.stats.sample import FEWEST, Summary

_PRIOR_ROUNDS = 8
"""What the calibration's spread counts for, so that a calm start does not end a test."""
_FLOOR_SHARE = 0.1


class JudgedSample(NamedTuple):
    """All variances are of one round's score."""

    size: int
    mean: float
    squares: float
    """The sum of the squared distances from the mean."""
    usual_variance: float
    later_variance: float
    """What the rest of the games would add."""
    curve_variance: float
    """Of the mean, from the curve's own uncertainty. More games do not lower it."""
    games_each: int
    level: float | None = None

    @property
    def _variance(self) -> float:
        return (self.squares + _PRIOR_ROUNDS * self.usual_variance) / self._freedom

    @property
    def _freedom(self) -> int:
        return max(self.size - 1, 0) + _PRIOR_ROUNDS

    @property
    def _sampling_variance(self) -> float:
        """Widened as Student's t is at 97.5%, since the variance itself is estimated."""
        return (1 + 1.2 / self._freedom) ** 2 * self._variance / max(self.size, 1)

    @property
    def summary(self) -> Summary:
        error = math.sqrt(self._sampling_variance + self.curve_variance)
        deviation = math.sqrt((self._variance + self.later_variance) * self.games_each)
        return Summary(self.size, self.mean, error, deviation, self.size >= FEWEST, self.level)

    def llr(self, mean0: float, mean1: float) -> float:
        """For normal scores. The curve errs in proportion, so by less at the bounds than beyond."""
        if self.size < FEWEST:
            return 0.0
        farthest = max(abs(mean0 - 0.5), abs(mean1 - 0.5))
        share = farthest / max(abs(self.mean - 0.5), farthest)
        variance = self._sampling_variance + share**2 * self.curve_variance
        return (mean1 - mean0) * (self.mean - (mean0 + mean1) / 2) / variance

    @property
    def is_exhausted(self) -> bool:
        """Nearly all of the error is the curve's, so more games would tell nothing."""
        return self.size >= FEWEST and self._sampling_variance < _FLOOR_SHARE * self.curve_variance
