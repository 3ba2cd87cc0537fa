"""What an opponent is likely to play."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from uci_proxy.book.model.evidence import Evidence
from uci_proxy.book.model.params import GROWTH, PARAMS
from uci_proxy.book.model.searches import weight_of

Shares = Mapping[str, float]
Seen = TypeVar("Seen")
UNKNOWN: Shares = {"": 1.0}
"""Stands for the replies that nothing names, so that those which are known get no more than
their due."""


class Reply(NamedTuple):
    move: str
    is_from_book: int | None = None
    """By the opponent's clock."""


class Prediction(NamedTuple):
    from_book: Shares
    by_thinking: Shares
    in_book: float
    """The chance that a book which has come this far goes on."""
    search_games: float = math.inf
    """The weight of the search behind `by_thinking`, unless the opponent's own moves are."""

    @property
    def book_share(self) -> float:
        """Theory predicts an engine that thinks too. Where one part is unknown, the other holds."""
        return (self.in_book if self.by_thinking else 1.0) if self.from_book else 0.0

    def shares(self) -> dict[str, float]:
        return mixed((self.book_share, self.from_book), (1 - self.book_share, self.by_thinking))

    def of_opponent(self, met: Sequence[Reply], book: Shares | None) -> "Prediction":
        """By its book, if we have it, and by its moves here. One of them is no certainty."""
        if book is None:
            flatter = {move: share**GROWTH.theory_power for move, share in self.from_book.items()}
            known = self._replace(from_book=mixed((1, flatter)))
        else:
            known = Prediction(mixed((1, book)), self.shares(), bool(book))
        if not met:
            return known
        timed = [own.is_from_book for own in met if own.is_from_book is not None]
        # Without clocks, a move that was seen only once may have been thought about.
        in_book = _faded(timed).get(1, 0) / sum(_faded(timed).values()) if timed else None
        booked = [own for own in met if own.is_from_book != 0]
        thought = [own for own in met if own.is_from_book == 0]
        games = GROWTH.opponent_games if self.by_thinking else GROWTH.unsearched_games
        return Prediction(
            _by_variety(known.from_book or known.shares(), booked, GROWTH.opponent_games),
            _by_variety(known.shares(), thought, games),
            1 - 1 / (len(met) + 1) if in_book is None else in_book,
            math.inf if thought else self.search_games,
        )


def mixed(*parts: tuple[float, Shares]) -> dict[str, float]:
    """Each part's weights count as shares of it. Together they come to 1, unless all are empty."""
    found: dict[str, float] = {}
    for size, weights in parts:
        total = sum(weights.values())
        found |= {m: found.get(m, 0.0) + size * w / total for m, w in weights.items() if size * w}
    total = sum(found.values())
    return {move: share / total for move, share in found.items()}


def predict(moves: Mapping[str, Evidence], theory: Shares) -> Prediction:
    """From the book's imported moves, the games of the theory table, and the searches."""
    imported = {move: own.imported.games or own.weight for move, own in moves.items()}
    from_book, games = mixed((1, imported), (1, theory)), sum(theory.values())
    in_book = games / (games + PARAMS.theory_games) if games else float(bool(from_book))
    searches = {move: own.search for move, own in moves.items() if own.search and own.found_by}
    if not (best := max(searches.values(), key=lambda search: search.cp, default=None)):
        return Prediction(from_book, {}, in_book)
    gaps = {move: best.score - search.score for move, search in searches.items()}
    by_thinking = PARAMS.thinking_skill.chances(gaps)
    return Prediction(from_book, by_thinking, in_book, weight_of(best.error))


def with_met(predicted: Shares, met: Sequence[Reply], games: float) -> dict[str, float]:
    """`met` come newest first, and the prediction counts as so many `games`."""
    faded = _faded([own.move for own in met])
    return mixed((games, predicted), (sum(faded.values()), faded))


def _by_variety(predicted: Shares, met: Sequence[Reply], games: float) -> dict[str, float]:
    """Witten-Bell smoothing: the more different replies were met, the likelier is another."""
    return with_met(predicted or UNKNOWN, met, games * max(1, len({own.move for own in met})))


def _faded(seen: Sequence[Seen]) -> dict[Seen, float]:
    found: dict[Seen, float] = {}
    for age, own in enumerate(seen):
        found[own] = found.get(own, 0.0) + 0.5 ** (age / GROWTH.reply_half_life)
    return found
