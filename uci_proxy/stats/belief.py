"""An estimate of a score with its worth in games, and how two of them combine."""

from typing import NamedTuple

GAME_VARIANCE = 0.2
_SURPRISE = 6.0
"""The squared z beyond which two estimates are taken to be of different things."""
_LEAST_GAMES = 30.0


class Belief(NamedTuple):
    score: float = 0.5
    games: float = 0.0

    def plus(self, other: "Belief") -> "Belief":
        games = self.games + other.games
        if not games:
            return self
        return Belief((self.score * self.games + other.score * other.games) / games, games)

    def checked_by(self, truer: "Belief") -> "Belief":
        """The same score, but worth less if `truer` differs by more than chance explains."""
        if self.games <= _LEAST_GAMES or not truer.games:
            return self
        gap = (self.score - truer.score) ** 2 / GAME_VARIANCE
        unexplained = gap - _SURPRISE * (1 / self.games + 1 / truer.games)
        if unexplained <= 0:
            return self
        return Belief(self.score, max(_LEAST_GAMES, 1 / (1 / self.games + unexplained)))
