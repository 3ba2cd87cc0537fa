"""An estimate of a score with its weight in games, and how several of them combine."""

from collections.abc import Iterable
from typing import NamedTuple

from uci_proxy.book.model.params import GAME_VARIANCE, ModelParams


class Belief(NamedTuple):
    score: float = 0.5
    games: float = 0.0

    def checked_by(self, results: "Belief", params: ModelParams) -> "Belief":
        """Both together. This one weighs less where they differ by more than chance explains."""
        games = self.games
        if not results.games:
            return self
        if games > params.least_games:
            gap = (self.score - results.score) ** 2 / GAME_VARIANCE
            unexplained = max(0.0, gap - params.surprise * (1 / games + 1 / results.games))
            games = max(params.least_games, 1 / (1 / games + unexplained))
        total = games + results.games
        return Belief((self.score * games + results.score * results.games) / total, total)


def mixture(parts: Iterable[tuple[float, Belief]]) -> Belief:
    """The mean over what may happen, from each outcome's share. Their errors are independent."""
    total = score = variance = 0.0
    for share, part in parts:
        total, score = total + share, score + share * part.score
        variance += share**2 / part.games
    return Belief(score / total, total**2 / variance) if variance else Belief()
