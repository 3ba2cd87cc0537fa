"""Read what a book knows about a position."""

import itertools
from collections.abc import Iterable, Iterator
from enum import IntEnum
from operator import itemgetter
from typing import Any, NamedTuple

from uci_proxy.book.experience import Experience
from uci_proxy.book.occasion import ANYONE
from uci_proxy.book.store import Book
from uci_proxy.game.result import Tally

THINKING = "0000"
"""Stands for a move where the evidence is on letting the engine think."""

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
    experience: Experience | None = None

    @property
    def learned(self) -> Tally:
        return self.played.plus(self.forfeited)

    @property
    def is_imported(self) -> bool:
        return bool(self.imported.games or self.weight or self.mark == Mark.PREFER)

    @property
    def is_listed(self) -> bool:
        """A book move, rather than one that was only imposed on us or seen in PGN."""
        return self.is_imported or bool(self.experience and self.experience.origin)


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
_EXPERIENCE = f"""
    SELECT move, {", ".join(Experience._fields)} FROM experience
    WHERE position = ? AND opponent IN ({ANYONE}, ?) ORDER BY opponent
"""


def counts_at(book: Book, position: int) -> dict[str, Evidence]:
    """Without the experience, which is made from these."""
    moves = _gathered(book.db.execute(_AT_POSITION, (position,)))
    return {move: Evidence(*fields) for move, fields in moves.items()}


def evidence_at(book: Book, position: int, opponent: int = ANYONE) -> dict[str, Evidence]:
    moves = _gathered(book.db.execute(_AT_POSITION, (position,)))
    return _with_experience(moves, book.db.execute(_EXPERIENCE, (position, opponent)))


def all_evidence(book: Book) -> Iterator[tuple[int, dict[str, Evidence]]]:
    """Every position, in Polyglot's order: by unsigned key."""
    for half in ("position >= 0", "position < 0"):
        # An empty move announces that the position has experience.
        announced = f"SELECT position, '', 0, 0, 0, 0, 0, 0 FROM experience WHERE {half}"
        rows = book.db.execute(f"{_query(half)} UNION ALL {announced} ORDER BY 1")
        for position, group in itertools.groupby(rows, itemgetter(0)):
            moves = _gathered(group)
            known = book.db.execute(_EXPERIENCE, (position, ANYONE)) if moves.pop("", None) else ()
            yield position, _with_experience(moves, known)


def listed_positions(book: Book) -> set[int]:
    tables = ("imported", "borrowed", "marks", "experience WHERE origin")
    return {key for table in tables for (key,) in book.db.execute(f"SELECT position FROM {table}")}


def _gathered(rows: Iterable[tuple[Any, ...]]) -> dict[str, list[Any]]:
    """Each move's fields of Evidence."""
    moves: dict[str, list[Any]] = {}
    for _, move, kind, wins, draws, losses, weight, mark in rows:
        tally = Tally(wins, draws, losses)
        fields = moves.setdefault(move, [_NONE, _NONE, _NONE, 0.0, 0, None])
        fields[kind] = tally if fields[kind] is _NONE else tally.plus(fields[kind])
        if weight or mark:
            fields[3:5] = max(weight, fields[3]), mark or fields[4]
    return moves


def _with_experience(
    moves: dict[str, list[Any]], rows: Iterable[tuple[Any, ...]]
) -> dict[str, Evidence]:
    """The general rows must come before one opponent's."""
    for row in rows:
        fields = moves.setdefault(row[0], [_NONE, _NONE, _NONE, 0.0, 0, None])
        experience = Experience._make(row[1:])
        fields[5] = fields[5].toward(experience) if fields[5] else experience
    return {move: Evidence._make(fields) for move, fields in moves.items()}
