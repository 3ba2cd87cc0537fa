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
        # A run of wins is more often a weak opponent than a wrong evaluation.
        is_telling = not 0 < (results.score - self.score) * results.games < params.telling_surplus
        if games > params.least_games and is_telling:
            gap = (self.score - results.score) ** 2 / GAME_VARIANCE
            unexplained = max(0.0, gap - params.surprise * (1 / games + 1 / results.games))
            games = max(params.least_games, 1 / (1 / games + unexplained))
        total = games + results.games
        return Belief((self.score * games + results.score * results.games) / total, total)


class Value(NamedTuple):
    """A belief about a position, or about a part of what may happen there."""

    score: float = 0.5
    games: float = 0.0
    coverage: float = 1.0
    """The share of the opponent's replies that the score is about."""

    @property
    def belief(self) -> Belief:
        return Belief(self.score, self.games)


class Lead(NamedTuple):
    """How many more book moves than the opponent we may expect from here on."""

    on_book: float = 0.0
    """Against one that is still in its book."""
    on_thinker: float = 0.0


UNKNOWN = Value(coverage=0.0)


class NodeValue(NamedTuple):
    """What a position passes to the moves that lead there."""

    met: Value
    """If the opponent plays as ours have played."""
    predicted: Value = UNKNOWN
    """If it plays as theory and analysis predict."""
    lead: Lead = Lead()


def mixture(parts: Iterable[tuple[float, Belief]]) -> Belief:
    """The mean over what may happen, from each outcome's share. Their errors are independent."""
    total = score = variance = 0.0
    for share, part in parts:
        total, score = total + share, score + share * part.score
        variance += share**2 / part.games
    return Belief(score / total, total**2 / variance) if variance else Belief()
