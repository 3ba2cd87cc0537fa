"""The logistic curve from how a game stands to the score that follows, with its uncertainty."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uci_proxy.stats.fitting import logistic_terms, maximum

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


def fit_curve(features: Sequence[Sequence[float]], points: Sequence[float]) -> JudgeCurve | None:
    """Draws make scores vary less than wins and losses would, so the covariance is a sandwich."""
    rows, scores = np.array(features), np.array(points)
    terms_at = logistic_terms(rows, scores, _PRIOR_PRECISION)
    if not (found := maximum(terms_at, np.zeros(rows.shape[1]))):
        return None
    weights, (_, gradients, information) = found
    inverse, misses = np.linalg.inv(information.sum(axis=0)), scores - _logistic(rows @ weights)
    return JudgeCurve(
        weights, inverse @ gradients.T @ gradients @ inverse, float(np.mean(misses**2))
    )
