"""Scores over a run of games, and whether they have changed."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from uci_proxy.stats.bootstrap import Figure
from uci_proxy.stats.sample import Z_95

_POINTS = 120
_SHORTEST_WINDOW = 20
_WINDOWS = 5
_LEAST_IN_HALF = 10


def _interval(games: float, points: float, squares: float) -> tuple[float, float]:
    """After Agresti and Coull: two more wins and losses keep a short or one-sided run honest."""
    mean = (points + 2) / (games + 4)
    return mean, ((squares + 2) / (games + 4) - mean**2) / (games + 4)


def mean_score(games: float, points: float, squares: float) -> Figure:
    """From the sums of the games' points, and of their squares."""
    centre, variance = _interval(games, points, squares)
    error, score = Z_95 * math.sqrt(variance), points / games
    low, high = max(0.0, centre - error), min(centre + error, 1.0)
    return Figure(score, min(low, score), max(high, score))


def tally_score(wins: int, draws: int, losses: int) -> Figure:
    return mean_score(wins + draws + losses, wins + draws / 2, wins + draws / 4)


class Course(NamedTuple):
    window: int
    games: list[int]
    scores: list[Figure]
    """Each over the `window` games up to that one."""


def course(numbers: Sequence[int], points: Sequence[float]) -> Course:
    """`numbers` places each game on the axis."""
    window = min(max(_SHORTEST_WINDOW, len(points) // _WINDOWS), len(points))
    sums, squares = (np.cumsum([0, *np.power(points, power)]) for power in (1, 2))
    ends = np.unique(np.linspace(window, len(points), _POINTS).round().astype(int))
    scores = [
        mean_score(window, sums[end] - sums[end - window], squares[end] - squares[end - window])
        for end in ends
    ]
    return Course(window, [numbers[end - 1] for end in ends], scores)


def change(points: Sequence[float], kinds: Sequence[Hashable]) -> Figure | None:
    """The later half's score less the earlier half's, within each kind of game.

    So a change of opponents, or of colours, does not pass for learning.
    """
    groups: dict[Hashable, list[float]] = {}
    for kind, point in zip(kinds, points, strict=True):
        groups.setdefault(kind, []).append(point)
    games = gain = variance = 0.0
    for own in groups.values():
        if half := len(own) // 2:
            early, late = np.array(own[:half]), np.array(own[-half:])
            games, gain = games + half, gain + late.sum() - early.sum()
            for part in (early, late):
                variance += half * (half + 4) * _interval(half, part.sum(), part @ part)[1]
    if games < _LEAST_IN_HALF:
        return None
    error = Z_95 * math.sqrt(variance)
    return Figure(float(gain / games), float(gain - error) / games, float(gain + error) / games)


def shift_z(before: int, of_before: int, after: int, of_after: int) -> float:
    """How many standard errors a share has moved."""
    pooled = (before + after) / (of_before + of_after)
    error = math.sqrt(pooled * (1 - pooled) * (1 / of_before + 1 / of_after))
    return error and (after / of_after - before / of_before) / error
