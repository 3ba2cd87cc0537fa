"""Read what a book knows about a position's moves."""

import itertools
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any

from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import NO_GAMES, Evidence, MoveStats, Record
from uci_proxy.book.storage.store import Book
from uci_proxy.game.result import Tally

_PARTS = (
    (0, ("wins", "draws", "losses"), "imported WHERE {}"),
    (0, ("wins", "draws", "losses", "weight"), "borrowed WHERE {}"),
    (0, ("0", "0", "0", "0", "mark"), "marks WHERE {} AND mark"),
    (3, MoveStats._fields, "cache_move_stats WHERE {}"),
    (4, Record._fields, "cache_opponent_records WHERE {} AND opponent = ?2"),
)
"""The field of Evidence that a row fills, its numbers, and where they stand."""


def _query(parts: int, condition: str) -> str:
    """One statement, because each takes SQLite's locks anew, and a book move waits for it."""
    width = max(len(columns) for _, columns, _ in _PARTS[:parts])
    return " UNION ALL ".join(
        f"SELECT position, move, {field}, {', '.join(columns)}{', 0' * (width - len(columns))}"
        f" FROM {rows.format(condition)}"
        for field, columns, rows in _PARTS[:parts]
    )


_IMPORTED, _GENERAL, _AGAINST = (_query(parts, "position = ?1") for parts in (3, 4, 5))
_parsed = lru_cache(maxsize=4096)(json.loads)


def imported_at(book: Book, position: int) -> dict[str, Evidence]:
    """With the marks, but without our own games and searches."""
    return _gathered(book.db.execute(_IMPORTED, (position,)))


def evidence_at(book: Book, position: int, opponent: int = ANYONE) -> dict[str, Evidence]:
    if opponent:
        return _gathered(book.db.execute(_AGAINST, (position, opponent)))
    return _gathered(book.db.execute(_GENERAL, (position,)))


def all_evidence(book: Book) -> Iterator[tuple[int, dict[str, Evidence]]]:
    """Every position, in Polyglot's order: by unsigned key."""
    for half in ("position >= 0", "position < 0"):
        rows = book.db.execute(f"{_query(4, half)} ORDER BY 1")
        for position, group in itertools.groupby(rows, itemgetter(0)):
            yield position, _gathered(group)


def listed_positions(book: Book) -> set[int]:
    tables = ("imported", "borrowed", "marks", "cache_move_stats WHERE kept != '{}'")
    return {key for table in tables for (key,) in book.db.execute(f"SELECT position FROM {table}")}


def _gathered(rows: Iterable[tuple[Any, ...]]) -> dict[str, Evidence]:
    moves: dict[str, list[Any]] = {}
    for row in rows:
        fields = moves.setdefault(row[1], [NO_GAMES, 0.0, 0, None, None])
        if row[2] == 3:
            fields[3] = MoveStats._make((*row[3:-1], _parsed(row[-1])))
        elif row[2]:
            fields[4] = Record._make(row[3:8])
        else:
            tally = Tally._make(row[3:6])
            fields[0] = tally if fields[0] is NO_GAMES else tally.plus(fields[0])
            if row[6] or row[7]:
                fields[1:3] = max(row[6], fields[1]), row[7] or fields[2]
    return {move: Evidence._make(fields) for move, fields in moves.items()}
