"""An engine's values for a position's moves, at every depth."""

from typing import NamedTuple

from uci_proxy.game.line import Line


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
