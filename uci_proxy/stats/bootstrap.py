"""Intervals from resampling whole games, since the moves of one game are not independent."""

from typing import NamedTuple

import numpy as np

REPLICATES = 1000


class Figure(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Figure":
        """The first value is the sample's own, and the rest are the replicates'."""
        low, high = np.nanquantile(values[1:], [0.025, 0.975])
        return cls(float(values[0]), float(min(low, values[0])), float(max(high, values[0])))


def resampled_sums(games: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of `values`' rows, and below it the sums in each replicate.

    `games` names each row's game. The replicates are always the same ones, so a report repeats.
    """
    _, index = np.unique(games, return_inverse=True)
    count = int(index.max()) + 1
    by_game = np.zeros((count, values[0].size))
    np.add.at(by_game, index, values.reshape(len(values), -1))
    rng = np.random.default_rng(0)
    draws = (rng.integers(count, size=count) for _ in range(REPLICATES))
    sums = [by_game.sum(axis=0), *(np.bincount(d, minlength=count) @ by_game for d in draws)]
    return np.reshape(sums, (-1, *values.shape[1:]))


def resampled_means(games: np.ndarray, values: np.ndarray) -> np.ndarray:
    """As `resampled_sums`, for rows of one dimension."""
    sums = resampled_sums(games, np.column_stack([values, np.ones(len(values))]))
    return np.asarray(sums[:, :-1] / sums[:, -1:])
