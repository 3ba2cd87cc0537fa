"""What a player who looks only so deep is expected to lose. docs/traps.md has the measurements."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from uci_proxy.stats.choice import AT_OWN_DEPTH

LEAST_TRAP = 0.04
"""A smaller fall is within the noise between two searches."""
BLURRED_DEPTHS = 2
"""One shallow depth's values are too erratic to predict a move."""
_REALISED = 0.7
"""The share of a predicted loss that real searches go on to make."""

Gaps = Mapping[str, Sequence[float]]
"""Each move's distances from the best one, by depth."""


def _as_seen(gaps: Gaps, depth: int) -> dict[str, float]:
    means = {move: fmean(own[:depth][-BLURRED_DEPTHS:]) for move, own in gaps.items()}
    least = min(means.values())
    return {move: mean - least for move, mean in means.items()}


def natural_moves(gaps: Gaps, depth: int) -> dict[str, float]:
    """The chance of each move."""
    return AT_OWN_DEPTH.chances(_as_seen(gaps, depth))


def lures(gaps: Gaps) -> list[float]:
    """The expected loss that is hidden from each depth; nothing is from the last."""
    found = []
    for depth in range(1, len(next(iter(gaps.values())))):
        seen = _as_seen(gaps, depth)
        chances = AT_OWN_DEPTH.chances(seen)
        found.append(_REALISED * sum(chances[m] * max(0.0, gaps[m][-1] - seen[m]) for m in gaps))
    return [*found, 0.0]
