"""An engine's values for a position's moves, at every depth."""

from typing import NamedTuple

from uci_proxy.game.line import Line

MATE = 10_000
"""A mate in n moves is worth this less n."""
LARGEST_CP = 9000


class DepthTable(NamedTuple):
    line: Line
    """Ends at the position."""
    engine: str
    scores: dict[str, list[int]]
    """Centipawns for the side to move, from depth 1, by the book's name for the move.

    The move that is best at the last depth comes first.
    """
    sequels: dict[str, tuple[str, ...]]
    """How the engine would go on after each move."""

    @property
    def depth(self) -> int:
        return len(next(iter(self.scores.values()), ()))

    def cut(self, depth: int) -> "DepthTable":
        return self._replace(scores=ranked({m: cps[:depth] for m, cps in self.scores.items()}))


def ranked(scores: dict[str, list[int]]) -> dict[str, list[int]]:
    return dict(sorted(scores.items(), key=lambda entry: -entry[1][-1]))


def table_score(cp: int | None, mate: int | None) -> int:
    if mate is None:
        return max(-LARGEST_CP, min(cp or 0, LARGEST_CP))
    size = MATE - min(abs(mate), MATE - LARGEST_CP - 1)
    return size if mate > 0 else -size


def mate_in(score: int) -> int | None:
    """Moves; negative when the side to move is mated."""
    if abs(score) <= LARGEST_CP:
        return None
    return MATE - score if score > 0 else -MATE - score


def score_text(score: int) -> str:
    return f"{score:+}" if (mate := mate_in(score)) is None else f"#{mate}"
