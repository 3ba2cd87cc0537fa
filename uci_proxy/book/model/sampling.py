"""Tolerance-Thompson sampling: the one rule by which a book move is drawn."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from uci_proxy.book.model.params import GAME_VARIANCE
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import Posterior

_SAMPLES, _QUICK_SAMPLES = 40_000, 4000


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


def sampled_scores(options: Sequence[Posterior], contempt: float) -> Any:
    """An array with a row for each option. The playing process never needs numpy."""
    import numpy as np

    draws = np.random.default_rng(0).standard_gamma(options, (_SAMPLES, len(options), 3))
    return ((draws[..., 0] + (0.5 + contempt) * draws[..., 1]) / draws.sum(axis=2)).T


@cache
def _normal_draws(row: int) -> Any:
    import numpy as np

    half = np.random.default_rng(row).standard_normal(_QUICK_SAMPLES // 2, np.float32)
    return np.concatenate([half, -half])


def quick_scores(options: Sequence[Posterior], contempt: float) -> Any:
    """From normal curves with the same means and variances, for a whole book's positions."""
    import numpy as np

    rows, draw_value = [], 0.5 + contempt
    for row, own in enumerate(options):
        mean, square = ((own.wins + draw_value**power * own.draws) / sum(own) for power in (1, 2))
        rows.append(
            mean + math.sqrt(max(0, square - mean**2) / (sum(own) + 1)) * _normal_draws(row)
        )
    return np.array(rows)


def chances(
    known: Mapping[str, Posterior],
    policy: Policy,
    sampled: Callable[[Sequence[Posterior], float], Any] = sampled_scores,
) -> dict[str, float]:
    """How often `pick` takes each move, from many draws at once."""
    if len(known) < 2:
        return dict.fromkeys(known, 1.0)
    scores = sampled(list(known.values()), policy.contempt)
    gaps = scores.max(axis=0) - scores
    weights = (1 - gaps / policy.tolerance).clip(0) if policy.tolerance else gaps == 0
    shares = (weights / weights.sum(axis=0)).mean(axis=1, dtype=float)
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
