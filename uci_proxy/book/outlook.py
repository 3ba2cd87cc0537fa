"""What a position passes up to the moves that lead to it, and that for the opponent's turn."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

SURPRISE_VISITS = 1.0
"""The replies that the book expects, or any unforeseen one, count as this many visits."""
_TOLERATED_DROP = 0.08
_ALARM = 10.0


class Outlook(NamedTuple):
    value: float = 0.5
    """Our expected score."""
    support: float = 0.0
    """How many in-game evaluations the value is worth."""
    gain: float = 0.0
    """What today's choices from here on add to the results of past games."""
    coverage: float = 1.0
    """The share of the opponent's replies that the value is about."""


def alarm(expected: float, value: float) -> float:
    """The extra weight of a refutation: an opponent who has found one will play it again."""
    return math.exp(_ALARM * max(0.0, min(expected, 0.5) - value - _TOLERATED_DROP))


def with_expected(met: Mapping[str, float], expected: Mapping[str, float]) -> dict[str, float]:
    total = sum(expected.values())
    weights = {move: SURPRISE_VISITS * share / total for move, share in expected.items()}
    return weights | {move: count + weights.get(move, 0.0) for move, count in met.items()}


def mixture(parts: Iterable[tuple[float, float, float]]) -> tuple[float, float]:
    """The value and support of a mix, from each part's weight, value and support."""
    total = value = variance = 0.0
    for weight, part, support in parts:
        total, value = total + weight, value + weight * part
        variance += weight**2 / support
    return (value / total, total**2 / variance) if variance else (0.5, 0.0)


def before_reply(
    met: Mapping[str, float], expected: Mapping[str, float], after: Mapping[str, Outlook]
) -> Outlook:
    """The average over the replies really met, and a little of those that are expected."""
    weights, total = with_expected(met, expected), sum(met.values()) + SURPRISE_VISITS
    gain = sum(count * after[move].gain for move, count in met.items() if move in after) / total
    known = [
        (weight, after[move].value, after[move].support)
        for move, weight in weights.items()
        if move in after and after[move].support
    ]
    if not known:
        return Outlook(gain=gain)
    unknown = max(0.0, total - sum(part[0] for part in known))
    mean, _ = mixture(known)
    known = [(weight * alarm(mean, value), value, support) for weight, value, support in known]
    covered = sum(part[0] for part in known)
    return Outlook(*mixture(known), gain, covered / (covered + unknown))
