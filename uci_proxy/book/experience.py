"""What a book's own games and analysis say about a move, ready for the choice."""

from enum import IntEnum
from typing import NamedTuple

from uci_proxy.book.occasion import ANYONE, Occasion

_EFFORT_SLACK = 2.5
"""A move is replayed in place of a search up to this many times as large as its own."""
_STRANGER_VISITS = 1.0


class Origin(IntEnum):
    """Why a move may be played without having been imported."""

    NONE = 0
    PLAY = 1
    ANALYSIS = 2


ORIGIN_NAMES: dict[int, str | None] = {
    Origin.NONE: None,
    Origin.PLAY: "play",
    Origin.ANALYSIS: "analysis",
}
_PLAY, _ANALYSIS = Origin.PLAY.value, Origin.ANALYSIS.value


class Experience(NamedTuple):
    score: float
    weight: float
    """In games: the faded results, and what the evaluations are worth."""
    games: float = 0.0
    draws: float = 0.0
    visits: float = 0.0
    """The recent games with this move, faded."""
    evaluation: float | None = None
    """The engine's own, as a score."""
    backed_up: float | None = None
    origin: int = Origin.NONE
    engine: int = ANYONE
    effort: int = 0

    def suits(self, occasion: Occasion) -> bool:
        """A quick or foreign search must not stand in for the one that the host asks for."""
        if self.origin != _PLAY:
            return self.origin == _ANALYSIS
        is_ours = occasion.engine in (ANYONE, self.engine)
        return is_ours and self.effort * _EFFORT_SLACK >= occasion.effort

    def toward(self, special: "Experience") -> "Experience":
        """This general experience, moved toward that with one opponent as far as games allow."""
        share = special.visits / (special.visits + _STRANGER_VISITS)

        def mixed(own: float, other: float) -> float:
            return own + share * (other - own)

        backed_up = self.backed_up
        if backed_up is not None and special.backed_up is not None:
            backed_up = mixed(backed_up, special.backed_up)
        score, weight, games, draws = map(mixed, self[:4], special[:4])
        return Experience(score, weight, games, draws, *special[4:6], backed_up, *self[7:])
