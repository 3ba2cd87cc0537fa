"""Say what a book holds."""

import json
from collections import Counter
from datetime import UTC, datetime
from typing import Any

import sqlite_utils

from uci_proxy.book.model.context import Context
from uci_proxy.book.model.trust import stands_in
from uci_proxy.book.storage.imports import all_imports
from uci_proxy.book.storage.profiles import all_profiles
from uci_proxy.book.storage.scouting import scouted_names
from uci_proxy.book.storage.store import Book
from uci_proxy.game.result import Result, Source, Tally

_BOOK_MOVES = """(
    SELECT position, move FROM imported UNION SELECT position, move FROM borrowed
    UNION SELECT position, move FROM imported_searches
    UNION SELECT position, move FROM cache_move_stats WHERE kept != '{}'
)"""


def facts_of(book: Book, context: Context) -> dict[str, Any]:
    db = sqlite_utils.Database(book.db)
    [sizes] = db.query(
        f"SELECT count(DISTINCT position) AS positions, count(*) AS moves FROM {_BOOK_MOVES}"
    )
    scores, sources = {False: Tally(), True: Tally()}, Counter[str]()
    for color, source, outcome, count in book.db.execute(
        "SELECT color, source, iif(source = 'inferred', standing, result), count(*)"
        " FROM games GROUP BY 1, 2, 3"
    ):
        tally = Tally(*(count * own for own in Result(outcome).tally(color == "white")))
        scores[source == Source.INFERRED] = tally.plus(scores[source == Source.INFERRED])
        sources[source] += count
    imports = [
        {"name": own.name, "when": datetime.fromtimestamp(round(own.stored), UTC).isoformat()}
        | {"games": own.games, "moves": own.moves, "searches": own.searches}
        for own in all_imports(book)
    ]
    return sizes | {
        "usable_moves": sizes["moves"] - _unusable(book, context),
        "engine": context.engine or None,
        "effort": context.effort or None,
        "imported_games": book.count("imported_games"),
        "imports": imports,
        "prepared_for": [name for _, name in scouted_names(book)],
        "analysed": book.count("analysis"),
        "analysed_by_depth": book.count("depths"),
        "profiles": {profile.name: profile.depth for profile in all_profiles(book)},
        "games": book.count("games"),
        **scores[False]._asdict(),
        "standings": scores[True]._asdict(),
        "weakened": book.count("games WHERE weakened"),
        "sources": dict(sources),
        "bans": book.count("marks WHERE mark < 0"),
        "preferences": book.count("marks WHERE mark > 0"),
        "format": book.version,
        "bytes": book.path.stat().st_size,
    }


def _unusable(book: Book, context: Context) -> int:
    """The moves that only a search vouches for, where that search is not trusted."""
    # The + drops a column's type. With it, SQLite would not use the key of the untyped cache.
    absent = "NOT EXISTS (SELECT 1 FROM {} WHERE (position, move) = (+own.position, +own.move))"
    unlisted = f"{absent.format('imported')} AND {absent.format('borrowed')}"
    rows = book.db.execute(
        f"SELECT kept FROM cache_move_stats AS own WHERE kept != '{{}}' AND {unlisted} UNION ALL"
        " SELECT json_object('', max(effort)) FROM imported_searches AS own"
        f" WHERE {unlisted} AND {absent.format('cache_move_stats')} GROUP BY position, move"
    )
    return sum(not stands_in(json.loads(kept), context, book.params) for (kept,) in rows)
