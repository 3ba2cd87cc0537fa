"""The logistic curve from how a game stands to the score that follows, with its uncertainty."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_STEPS = 25
_PRIOR_PRECISION = 0.1
"""Far too weak to matter, except that it keeps one-sided games from an endless slope."""


class JudgeCurve(NamedTuple):
    weights: np.ndarray
    covariance: np.ndarray
    later_variance: float
    """Of a game's result around its expected score."""

    def score(self, features: Sequence[float]) -> float:
        return float(_logistic(self.weights @ features))

    def gradient(self, features: Sequence[float]) -> np.ndarray:
        """Of the score, by the weights."""
        score = self.score(features)
        return np.array([score * (1 - score) * own for own in features])

    def variance(self, gradient: np.ndarray) -> float:
        return float(gradient @ self.covariance @ gradient)

    def error(self, index: int) -> float:
        return float(np.sqrt(self.covariance[index, index]))


def _logistic(values: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 + np.tanh(values / 2) / 2)


def fit_curve(features: Sequence[Sequence[float]], points: Sequence[float]) -> JudgeCurve:
    """Draws make scores vary less than wins and losses would, so the covariance is a sandwich."""
    rows, scores = np.array(features), np.array(points)
    weights, prior = np.zeros(rows.shape[1]), _PRIOR_PRECISION * np.eye(rows.shape[1])
    for _ in range(_STEPS):
        expected = _logistic(rows @ weights)
        inverse = np.linalg.inv((rows.T * expected * (1 - expected)) @ rows + prior)
        misses = scores - expected
        weights = weights + inverse @ (rows.T @ misses - prior @ weights)
    covariance = inverse @ ((rows.T * misses**2) @ rows) @ inverse
    return JudgeCurve(weights, covariance, float(np.mean(misses**2)))
