"""Read what a book knows about one position."""

from typing import NamedTuple

from uci_proxy.book.store import Book
from uci_proxy.game.result import Tally

THINKING = "0000"
"""Stands for a move in the learned counts: the games where the engine took over here."""

_NONE = Tally()


class Evidence(NamedTuple):
    imported: Tally = _NONE
    played: Tally = _NONE
    """Our games that were decided on the board."""
    forfeited: Tally = _NONE

    @property
    def learned(self) -> Tally:
        return self.played.plus(self.forfeited)


def evidence_at(book: Book, position: int) -> dict[str, Evidence]:
    rows = book.db.execute(
        "SELECT move, 0, wins, draws, losses FROM imported WHERE position = ?1 UNION ALL"
        " SELECT move, 1 + forfeit, wins, draws, losses FROM learned WHERE position = ?1",
        (position,),
    )
    tallies: dict[str, list[Tally]] = {}
    for move, kind, wins, draws, losses in rows:
        tallies.setdefault(move, [_NONE, _NONE, _NONE])[kind] = Tally(wins, draws, losses)
    return {move: Evidence(*kinds) for move, kinds in tallies.items()}
