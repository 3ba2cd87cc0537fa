"""What a player who looks only so deep is expected to lose in a position."""

from collections.abc import Mapping, Sequence

from uci_proxy.stats.choice import AT_OWN_DEPTH

LEAST_TRAP = 0.04
"""A smaller fall is within the noise between two searches."""

Gaps = Mapping[str, Sequence[float]]
"""Each move's distances from the best one, by depth."""


def natural_moves(gaps: Gaps, depth: int) -> dict[str, float]:
    """The chance of each move."""
    return AT_OWN_DEPTH.chances({m: own[min(depth, len(own)) - 1] for m, own in gaps.items()})


def unseen_loss(gaps: Sequence[float], depth: int) -> float:
    """How far a move swings down beyond `depth`."""
    return max(0.0, gaps[-1] - gaps[min(depth, len(gaps)) - 1])


def lures(gaps: Gaps) -> list[float]:
    """The expected loss that is hidden from each depth."""
    return [
        sum(p * unseen_loss(gaps[move], depth) for move, p in natural_moves(gaps, depth).items())
        for depth in range(1, len(next(iter(gaps.values()))) + 1)
    ]
