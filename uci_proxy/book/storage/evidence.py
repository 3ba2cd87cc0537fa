"""Read what a book knows about a position's moves."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any

from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import NO_GAMES, Evidence, MoveStats, Prepared, Record
from uci_proxy.book.model.move_values import by_move, stats_of, with_stats
from uci_proxy.book.model.results import Par, record_of
from uci_proxy.book.model.trust import ANALYSIS
from uci_proxy.book.storage import cache
from uci_proxy.book.storage.cache import Node
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.result import Tally
from uci_proxy.game.search import Search

_STATS, _RECORD, _PREPARED, _SEARCH = range(3, 7)
_PARTS = (
    (0, ("wins", "draws", "losses"), "imported WHERE {}"),
    (0, ("wins", "draws", "losses", "weight"), "borrowed WHERE {}"),
    (0, ("0", "0", "0", "0", "mark"), "marks WHERE {} AND mark"),
    (_SEARCH, ("effort", "depth", "score"), "imported_searches WHERE {}"),
    (_STATS, MoveStats._fields, "cache_move_stats WHERE {}"),
    (_RECORD, Record._fields, "cache_opponent_records WHERE {} AND opponent = ?2"),
    (_PREPARED, Prepared._fields, "cache_prepared WHERE {} AND opponent = ?2"),
)
"""The field of Evidence that a row fills, its numbers, and where they stand."""
_FACTS, _GENERAL_PARTS = 4, 5


def _query(parts: int, condition: str) -> str:
    """One statement, because each takes SQLite's locks anew, and a book move waits for it."""
    width = max(len(columns) for _, columns, _ in _PARTS[:parts])
    return " UNION ALL ".join(
        f"SELECT position, move, {field}, {', '.join(columns)}{', 0' * (width - len(columns))}"
        f" FROM {rows.format(condition)}"
        for field, columns, rows in _PARTS[:parts]
    )


_IMPORTED, _GENERAL, _AGAINST = (
    _query(parts, "position = ?1") for parts in (_FACTS, _GENERAL_PARTS, len(_PARTS))
)
_parsed = lru_cache(maxsize=4096)(json.loads)


def imported_at(book: Book, position: int) -> dict[str, Evidence]:
    """With the marks, but without our own games and searches."""
    return _gathered(book, book.db.execute(_IMPORTED, (position,)))


def evidence_at(book: Book, position: int, opponent: int = ANYONE) -> dict[str, Evidence]:
    query, values = (_AGAINST, (position, opponent)) if opponent else (_GENERAL, (position,))
    return _with_late_stats(book, position, book.db.execute(query, values).fetchall(), opponent)


def listed_at(book: Book, position: int) -> dict[str, Evidence]:
    """Quicker, for a reader that needs the moves but not their values."""
    return _gathered(book, book.db.execute(_GENERAL, (position,)))


def all_rows(book: Book) -> Iterator[tuple[int, list[Any]]]:
    """Every position, in Polyglot's order: by unsigned key."""
    for half in ("position >= 0", "position < 0"):
        rows = book.db.execute(f"{_query(_GENERAL_PARTS, half)} ORDER BY 1")
        for position, group in itertools.groupby(rows, itemgetter(0)):
            yield position, list(group)


def all_evidence(book: Book) -> Iterator[tuple[int, dict[str, Evidence]]]:
    for position, rows in all_rows(book):
        yield position, _with_late_stats(book, position, rows, ANYONE)


def _with_late_stats(
    book: Book, position: int, rows: list[Any], opponent: int
) -> dict[str, Evidence]:
    """Where only a few results are known, nothing depends on them, and they are not cached."""
    moves = _gathered(book, rows)
    is_cached = not rows or any(row[2] == _STATS for row in rows)
    if is_cached or not cache.has_results(book, position):
        return moves
    pars = cache.all_pars(book)
    stats = {m: own.stats for m, own in valued(book, position, None, pars).items() if own.stats}
    records = records_against(book, position, opponent, stats, pars) if opponent else {}
    return {m: own._replace(stats=stats.get(m), against=records.get(m)) for m, own in moves.items()}


def valued(
    book: Book, position: int, analysis: Search | None, pars: Mapping[int, Par] | None = None
) -> dict[str, Evidence]:
    """What the model makes of our moves there, with this analysis. It stores nothing."""
    node, pars = Node(position, True), cache.all_pars(book) if pars is None else pars
    facts = imported_at(book, position), analysis, cache.latest_visits(book, node)
    return with_stats(
        *facts, cache.child_values(book, node), pars, book.params, theory_at(position)
    )


def records_against(
    book: Book,
    position: int,
    opponent: int,
    stats: Mapping[str, MoveStats],
    pars: Mapping[int, Par],
) -> dict[str, Record]:
    played = by_move(cache.latest_visits(book, Node(position, True), opponent)) if stats else {}
    return {
        move: record_of(played[move], stats[move].backed_up, pars, book.params, pooled=False)[0]
        for move in played.keys() & stats
    }


def listed_positions(book: Book) -> set[int]:
    tables = ("imported", "borrowed", "marks", "imported_searches")
    return {
        position
        for table in (*tables, "cache_move_stats WHERE kept != '{}'")
        for (position,) in book.db.execute(f"SELECT position FROM {table}")
    }


def _gathered(book: Book, rows: Iterable[tuple[Any, ...]]) -> dict[str, Evidence]:
    moves: dict[str, list[Any]] = {}
    for row in rows:
        move, field = row[1:3]
        fields = moves.setdefault(move, [NO_GAMES, 0.0, 0, None, None, None, None, ""])
        if not field:
            tally = Tally._make(row[3:6])
            fields[0] = tally if fields[0] is NO_GAMES else tally.plus(fields[0])
            if row[6] or row[7]:
                fields[1:3] = max(row[6], fields[1]), row[7] or fields[2]
        elif field == _STATS:
            fields[field] = MoveStats._make((*row[3:-1], _parsed(row[-1])))
        elif field == _RECORD:
            fields[field] = Record._make(row[3:9])
        elif field == _PREPARED:
            fields[field] = Prepared._make(row[3:5])
        elif not fields[field] or fields[field].effort < row[3]:
            fields[field] = Search(ANALYSIS, row[3], row[4], {move: row[5]}, None, row[3])
    for fields in moves.values():
        # Imported searches are too many for the graph. They enter it where our games come.
        if fields[_SEARCH] and not fields[_STATS]:
            fields[_STATS] = stats_of(fields[_SEARCH], book.params)
    return {move: Evidence._make(fields) for move, fields in moves.items()}
