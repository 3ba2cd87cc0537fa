"""Maximum-likelihood fits of the value-to-score curve and of the choice model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from uci_proxy.stats.bootstrap import Figure, resampled_sums
from uci_proxy.stats.choice import USUAL_SKILL

_MOST_STEPS = 100
_SETTLED = 1e-6
_LONGEST_STEP = 1.0
_FARTHEST = 12.0
"""A parameter that runs this far from its start has no maximum."""


class Terms(NamedTuple):
    """For each observation: its log-likelihood, the gradient, and Fisher's information."""

    likelihood: np.ndarray
    gradient: np.ndarray
    information: np.ndarray


def maximum(
    terms_at: Callable[[np.ndarray], Terms], start: np.ndarray
) -> tuple[np.ndarray, Terms] | None:
    """By Fisher scoring."""
    point, terms = start, terms_at(start)
    for _ in range(_MOST_STEPS):
        information = terms.information.sum(axis=0)
        if np.linalg.cond(information) > 1e10 or np.abs(point - start).max() > _FARTHEST:
            return None
        step = np.linalg.solve(information, terms.gradient.sum(axis=0))
        step /= max(1.0, np.abs(step).max() / _LONGEST_STEP)
        while np.abs(step).max() > _SETTLED:
            onward = terms_at(point + step)
            if onward.likelihood.sum() >= terms.likelihood.sum():
                point, terms = point + step, onward
                break
            step /= 2
        else:
            return point, terms
    return None


def _fit(
    terms_at: Callable[[np.ndarray], Terms], start: np.ndarray, games: np.ndarray
) -> np.ndarray | None:
    """The estimate, and below it the replicates', each one step from it."""
    if not (found := maximum(terms_at, start)):
        return None
    gradients = resampled_sums(games, found[1].gradient)[..., None]
    inverses = np.linalg.pinv(resampled_sums(games, found[1].information))
    return np.asarray(found[0] + (inverses @ gradients)[..., 0])


def logistic_terms(
    inputs: np.ndarray, points: np.ndarray, precision: float = 0.0
) -> Callable[[np.ndarray], Terms]:
    """Of a logistic regression. Each observation bears its share of a normal prior around 0."""
    squares, share = inputs[:, :, None] * inputs[:, None, :], precision / len(points)

    def terms_at(point: np.ndarray) -> Terms:
        logits = inputs @ point
        scores = 0.5 + np.tanh(logits / 2) / 2
        return Terms(
            points * logits - np.logaddexp(0, logits) - share * point @ point / 2,
            inputs * (points - scores)[:, None] - share * point,
            squares * (scores * (1 - scores))[:, None, None] + share * np.eye(len(point)),
        )

    return terms_at


def fit_slope(cps: np.ndarray, points: np.ndarray, games: np.ndarray) -> Figure | None:
    """Per centipawn. A free intercept keeps the opponents' strength out of it."""
    inputs = np.column_stack([cps / 100, np.ones(len(cps))])
    fitted = _fit(logistic_terms(inputs, points), np.zeros(2), games)
    return None if fitted is None else Figure.of(fitted[:, 0] / 100)


def fit_skill(gaps: Sequence[Sequence[float]], games: np.ndarray) -> tuple[Figure, Figure] | None:
    """Sensitivity and consistency, from every move's gap in each choice, the played one first."""
    sizes = np.array([len(choice) for choice in gaps])
    firsts, owners = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    flat = np.concatenate(gaps)
    logs = np.log(np.where(flat > 0, flat, 1))

    def terms_at(point: np.ndarray) -> Terms:
        """The parameters are logarithms, which keeps both positive."""
        power = np.exp(point[1])
        exponents = np.minimum(power * (logs - point[0]), 200)
        rarities = np.exp(exponents) * (flat > 0)
        weights = np.exp(-rarities)
        totals = np.add.reduceat(weights, firsts)
        chances = weights / totals[owners]
        pulls = np.column_stack([power * rarities, -exponents * rarities])
        pulls -= np.add.reduceat(chances[:, None] * pulls, firsts)[owners]
        spread = (chances[:, None] * pulls)[:, :, None] * pulls[:, None, :]
        likelihood = -rarities[firsts] - np.log(totals)
        return Terms(likelihood, pulls[firsts], np.add.reduceat(spread, firsts))

    fitted = _fit(terms_at, np.log(USUAL_SKILL), games)
    if fitted is None:
        return None
    sensitivity, consistency = np.exp(np.minimum(fitted, 50)).T
    return Figure.of(sensitivity), Figure.of(consistency)
