"""What an opponent is likely to play."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from uci_proxy.book.model.evidence import Evidence, Visit
from uci_proxy.book.model.params import ModelParams
from uci_proxy.game.search import Search
from uci_proxy.stats.choice import Skill
from uci_proxy.stats.swing import distances

Shares = Mapping[str, float]
_BY_ITSELF = 0.35
"""How far theory also predicts an engine that thinks. Its search is no copy of our analysis."""


class Scouted(NamedTuple):
    """A move of one opponent, in games against others or in its book."""

    weight: float
    games: int
    """0 for a move from its book."""
    points: float


class Prediction(NamedTuple):
    """Before any reply was met."""

    from_book: Shares
    by_thinking: Shares
    in_book: float
    """The chance that a book which has come this far goes on."""

    def shares(self, is_thinking: bool | None = None) -> dict[str, float]:
        """Where only one of the two is known, it is the best guess at the other."""
        booked = (
            self.in_book * {False: 1.0, None: (1 + _BY_ITSELF) / 2, True: _BY_ITSELF}[is_thinking]
        )
        booked = booked if self.by_thinking else 1.0
        return mixed((booked, self.from_book), (1 - booked, self.by_thinking))

    def of_player(self, scouted: Mapping[str, Scouted], params: ModelParams) -> "Prediction":
        """For an opponent whose repertoire is known."""
        if not scouted:
            return self
        games = sum(own.games for own in scouted.values())
        weights = mixed((1, {move: own.weight for move, own in scouted.items()}))
        in_book = games / (games + params.unforeseen_visits) if games else 1.0
        return Prediction(weights, self.shares(is_thinking=False), in_book)


def mixed(*parts: tuple[float, Shares]) -> dict[str, float]:
    """Each part's weights count as shares of it. Together they come to 1, unless all are empty."""
    found: dict[str, float] = {}
    for size, weights in parts:
        total = sum(weights.values())
        found |= {m: found.get(m, 0.0) + size * w / total for m, w in weights.items() if size * w}
    total = sum(found.values())
    return {move: share / total for move, share in found.items()}


def book_goes_on(theory_games: float, params: ModelParams) -> float:
    """The chance of it, where the theory table has so many games."""
    return theory_games / (theory_games + params.theory_games)


def predict(
    moves: Mapping[str, Evidence], theory: Shares, analysis: Search | None, params: ModelParams
) -> Prediction:
    """From the book's imported moves, the games of the theory table, and an analysis."""
    imported = {move: own.imported.games or own.weight for move, own in moves.items()}
    from_book, games = mixed((1, imported), (1, theory)), sum(theory.values())
    in_book = book_goes_on(games, params) if games else float(bool(from_book))
    scores = {move: [cp] for move, cp in analysis.scores.items()} if analysis else {}
    gaps = {move: own[0] for move, own in distances(scores, params.slope).items()}
    return Prediction(from_book, Skill(*params.thinking_skill).chances(gaps), in_book)


def reply_weights(
    visits: Sequence[Visit], expected: Shares, params: ModelParams
) -> dict[str, float]:
    """A few replies that were met, newest first, outweigh all expectations."""
    fading = 0.5 ** (1 / params.half_life)
    weights = {move: params.unforeseen_visits * share for move, share in expected.items()}
    for age, visit in enumerate(visits):
        weights[visit.move] = weights.get(visit.move, 0.0) + fading**age
    return weights
