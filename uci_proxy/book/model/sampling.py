"""Tolerance-Thompson sampling: the one rule by which a book move is drawn."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

from uci_proxy.book.model.params import GAME_VARIANCE
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import Posterior

_SAMPLES = 40_000


def pick(options: Sequence[Posterior], policy: Policy, rng: random.Random) -> int:
    """Sample each move's score, then choose among those within the tolerance of the best."""
    if len(options) == 1:
        return 0
    gamma, draw_value = rng.gammavariate, 0.5 + policy.contempt
    samples = []
    for wins, draws, losses in options:
        win, draw, loss = gamma(wins, 1), gamma(draws, 1), gamma(losses, 1)
        samples.append((win + draw_value * draw) / (win + draw + loss))
    best = max(samples)
    if not policy.tolerance:
        return samples.index(best)
    weights = [max(0.0, 1 - (best - sample) / policy.tolerance) for sample in samples]
    return rng.choices(range(len(options)), weights)[0]


def sampled_scores(options: Sequence[Posterior], contempt: float, samples: int = _SAMPLES) -> Any:
    """An array with a column for each option. The playing process never needs numpy."""
    import numpy as np

    draws = np.random.default_rng(0).standard_gamma(options, (samples, len(options), 3))
    return (draws[..., 0] + (0.5 + contempt) * draws[..., 1]) / draws.sum(axis=2)


def chances(
    known: Mapping[str, Posterior], policy: Policy, samples: int = _SAMPLES
) -> dict[str, float]:
    """How often `pick` takes each move, from many draws at once."""
    if len(known) < 2:
        return dict.fromkeys(known, 1.0)
    scores = sampled_scores(list(known.values()), policy.contempt, samples)
    gaps = scores.max(axis=1, keepdims=True) - scores
    weights = (1 - gaps / policy.tolerance).clip(0) if policy.tolerance else gaps == 0
    shares = (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)
    return dict(zip(known, shares.tolist(), strict=True))


def rough_chances(known: Mapping[str, Posterior]) -> dict[str, float]:
    """About the same under the default policy, without the cost of sampling."""
    best = max(known.values(), key=lambda posterior: posterior.score)
    blur = GAME_VARIANCE / sum(best) + (Policy().tolerance / 2) ** 2
    # A logistic curve that is close to the normal one.
    odds = {
        move: math.exp(1.7 * (own.score - best.score) / math.sqrt(blur + GAME_VARIANCE / sum(own)))
        for move, own in known.items()
    }
    total = sum(odds.values())
    return {move: odd / total for move, odd in odds.items()}
