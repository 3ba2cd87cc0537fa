"""An engine's verdict on one position."""

from typing import NamedTuple

from uci_proxy.game.line import Line

DECISIVE_CP = 2000


class Analysis(NamedTuple):
    line: Line
    """Ends at the position."""
    engine: str
    effort: int
    depth: int
    scores: dict[str, int]
    """Centipawns for the side to move, best first, by the book's name for the move."""


def centipawns(cp: int | None, mate: int | None) -> int | None:
    if mate is not None:
        return DECISIVE_CP if mate > 0 else -DECISIVE_CP
    return None if cp is None else max(-DECISIVE_CP, min(cp, DECISIVE_CP))
