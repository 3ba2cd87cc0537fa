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


class Kind(IntEnum):
    """Of a row in the table `learned`."""

    RESULT = 0
    FORFEIT = 1
    STANDING = 2


class Evidence(NamedTuple):
    imported: Tally = _NONE
    decided: Tally = _NONE
    """Our games with a result, apart from forfeits."""
    forfeited: Tally = _NONE
    standings: Tally = _NONE
    """Our games of which we know only how they stood."""
    weight: float = 0.0
    """In another book or a repertoire, as a share of the position's heaviest move."""
    mark: int = Mark.NONE
    experience: Experience | None = None

    @property
    def learned(self) -> Tally:
        """The true results."""
        return self.decided.plus(self.forfeited)

    @property
    def played(self) -> Tally:
        """What the board showed, which is what a move is judged by."""
        return self.decided if self.standings is _NONE else self.decided.plus(self.standings)

    @property
    def is_imported(self) -> bool:
        return bool(self.imported.games or self.weight or self.mark == Mark.PREFER)

    @property
    def is_listed(self) -> bool:
        """A book move, rather than one that was only imposed on us or seen in PGN."""
        return self.is_imported or bool(self.experience and self.experience.origin)


_COUNTS = (
    ("imported", "0, wins, draws, losses, 0, 0", "TRUE"),
    ("borrowed", "0, wins, draws, losses, weight, 0", "TRUE"),
    ("learned", "1 + kind, wins, draws, losses, 0, 0", "TRUE"),
    ("marks", "0, 0, 0, 0, 0, mark", "mark"),
)
_EXPERIENCE = Evidence._fields.index("experience")
_NO_EVIDENCE = Evidence()


def _query(condition: str, opponents: Iterable[str] = ()) -> str:
    """Rows of a position, a move, the field of Evidence that they fill, and its numbers.

    It is one statement because each takes SQLite's locks anew, and a book move waits for it.
    """
    padding = ", NULL" * (len(Experience._fields) - 5)
    parts = [(table, columns + padding, wanted) for table, columns, wanted in _COUNTS]
    experience = f"{_EXPERIENCE}, {', '.join(Experience._fields)}"
    parts += [("experience", experience, f"opponent = {opponent}") for opponent in opponents]
    return " UNION ALL ".join(
        f"SELECT position, move, {columns} FROM {table} WHERE {condition} AND {wanted}"
        for table, columns, wanted in parts
    )


_COUNTS_AT = _query("position = ?1")
_EVIDENCE_AT = _query("position = ?1", [str(ANYONE), f"nullif(?2, {ANYONE})"])


def counts_at(book: Book, position: int) -> dict[str, Evidence]:
    """Without the experience, which is made from these."""
    return _gathered(book.db.execute(_COUNTS_AT, (position,)))


def evidence_at(book: Book, position: int, opponent: int = ANYONE) -> dict[str, Evidence]:
    return _gathered(book.db.execute(_EVIDENCE_AT, (position, opponent)))


def all_evidence(book: Book) -> Iterator[tuple[int, dict[str, Evidence]]]:
    """Every position, in Polyglot's order: by unsigned key."""
    for half in ("position >= 0", "position < 0"):
        rows = book.db.execute(f"{_query(half, [str(ANYONE)])} ORDER BY 1")
        for position, group in itertools.groupby(rows, itemgetter(0)):
            yield position, _gathered(group)


def listed_positions(book: Book) -> set[int]:
    tables = ("imported", "borrowed", "marks", "experience WHERE origin")
    return {key for table in tables for (key,) in book.db.execute(f"SELECT position FROM {table}")}


def _gathered(rows: Iterable[tuple[Any, ...]]) -> dict[str, Evidence]:
    """The general experience must come before one opponent's."""
    moves: dict[str, list[Any]] = {}
    for row in rows:
        fields, kind = moves.setdefault(row[1], list(_NO_EVIDENCE)), row[2]
        if kind == _EXPERIENCE:
            experience = Experience._make(row[3:])
            fields[kind] = fields[kind].toward(experience) if fields[kind] else experience
            continue
        tally = Tally._make(row[3:6])
        fields[kind] = tally if fields[kind] is _NONE else tally.plus(fields[kind])
        if row[6] or row[7]:
            fields[4:6] = max(row[6], fields[4]), row[7] or fields[5]
    return {move: Evidence._make(fields) for move, fields in moves.items()}
