"""How a game ended, and how we know."""

from enum import StrEnum
from typing import NamedTuple

import chess


class Tally(NamedTuple):
    """Results from the side of one player."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.wins + other.wins, self.draws + other.draws, self.losses + other.losses)


class Result(StrEnum):
    WHITE_WINS = "1-0"
    BLACK_WINS = "0-1"
    DRAW = "1/2-1/2"
    UNKNOWN = "*"

    @staticmethod
    def won_by(color: chess.Color) -> "Result":
        return Result.WHITE_WINS if color == chess.WHITE else Result.BLACK_WINS

    def half_points(self, color: chess.Color) -> int:
        wins, draws, _ = self.tally(color)
        return 2 * wins + draws

    def tally(self, color: chess.Color) -> Tally:
        return Tally(
            int(self is Result.won_by(color)),
            int(self is Result.DRAW),
            int(self is Result.won_by(not color)),
        )


class Source(StrEnum):
    RULES = "rules"
    REPORTED = "reported"
    PGN = "pgn"
    INFERRED = "inferred"
    UNKNOWN = "unknown"


class Verdict(NamedTuple):
    result: Result = Result.UNKNOWN
    source: Source = Source.UNKNOWN
    reason: str = ""
    forfeit: bool = False
    """Ended by the clock, a crash or an illegal move, so it says little about the opening."""
    standing: Result | None = None
    """How it stood on the board when we last saw it. That is no result."""

    @property
    def outcome(self) -> Result:
        """What the book learns from: the result, or for want of one the standing."""
        return self.standing if self.source is Source.INFERRED and self.standing else self.result
