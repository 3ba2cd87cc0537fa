"""Read what a book knows about a position."""

import itertools
from collections.abc import Iterable, Iterator
from enum import IntEnum
from operator import itemgetter
from typing import Any, NamedTuple

from uci_proxy.book.store import Book
from uci_proxy.game.result import Tally

THINKING = "0000"
"""Stands for a move in the learned counts: the games where the engine took over here."""

_NONE = Tally()


class Mark(IntEnum):
    BAN = -1
    NONE = 0
    PREFER = 1


MARK_NAMES: dict[int, str | None] = {Mark.BAN: "banned", Mark.NONE: None, Mark.PREFER: "preferred"}


class Evidence(NamedTuple):
    imported: Tally = _NONE
    played: Tally = _NONE
    """Our games that were decided on the board."""
    forfeited: Tally = _NONE
    weight: float = 0.0
    """In another book or a repertoire, as a share of the position's heaviest move."""
    mark: int = Mark.NONE

    @property
    def learned(self) -> Tally:
        return self.played.plus(self.forfeited)

    @property
    def is_listed(self) -> bool:
        """A book move, rather than one that only our engine has played."""
        return bool(self.imported.games or self.weight or self.mark == Mark.PREFER)


def _query(condition: str) -> str:
    return f"""
        SELECT position, move, 0, wins, draws, losses, 0, 0 FROM imported WHERE {condition}
        UNION ALL
        SELECT position, move, 0, wins, draws, losses, weight, 0 FROM borrowed WHERE {condition}
        UNION ALL
        SELECT position, move, 1 + forfeit, wins, draws, losses, 0, 0 FROM learned WHERE {condition}
        UNION ALL
        SELECT position, move, 0, 0, 0, 0, 0, mark FROM marks WHERE {condition} AND mark
    """


_AT_POSITION = _query("position = ?1")


def evidence_at(book: Book, position: int) -> dict[str, Evidence]:
    return _gathered(book.db.execute(_AT_POSITION, (position,)))


def all_evidence(book: Book) -> Iterator[tuple[int, dict[str, Evidence]]]:
    """Every position, in Polyglot's order: by unsigned key."""
    for half in ("position >= 0", "position < 0"):
        rows = book.db.execute(f"{_query(half)} ORDER BY 1")
        for position, group in itertools.groupby(rows, itemgetter(0)):
            yield position, _gathered(group)


def listed_positions(book: Book) -> set[int]:
    tables = ("imported", "borrowed", "marks")
    return {key for table in tables for (key,) in book.db.execute(f"SELECT position FROM {table}")}


def _gathered(rows: Iterable[tuple[Any, ...]]) -> dict[str, Evidence]:
    moves: dict[str, list[Any]] = {}
    for _, move, kind, wins, draws, losses, weight, mark in rows:
        tally = Tally(wins, draws, losses)
        fields = moves.setdefault(move, [_NONE, _NONE, _NONE, 0.0, 0])
        fields[kind] = tally if fields[kind] is _NONE else tally.plus(fields[kind])
        if weight or mark:
            fields[3:] = max(weight, fields[3]), mark or fields[4]
    return {move: Evidence(*fields) for move, fields in moves.items()}
