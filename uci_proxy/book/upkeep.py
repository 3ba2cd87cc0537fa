"""Sum up, check, prune and forget."""

import itertools
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sqlite_utils

from uci_proxy.book import games, imports
from uci_proxy.book.analyses import all_analyses, count_analyses
from uci_proxy.book.depths import all_depths, count_depths
from uci_proxy.book.learning import counted
from uci_proxy.book.profiles import all_profiles
from uci_proxy.book.relearning import reattach, relearn
from uci_proxy.book.schema import TABLES, VERSION
from uci_proxy.book.store import Book
from uci_proxy.book.upgrading import count_apart
from uci_proxy.book.visits import trail
from uci_proxy.game.analysis import Analysis
from uci_proxy.game.depths import DepthTable
from uci_proxy.game.keys import legal_move, position_key
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result, Source, Tally
from uci_proxy.game.written import same_name

_BOOK_MOVES = """(
    SELECT position, move FROM imported UNION SELECT position, move FROM borrowed
    UNION SELECT position, move FROM experience WHERE origin
)"""


def summary(book: Book) -> dict[str, Any]:
    db = sqlite_utils.Database(book.db)
    [sizes] = db.query(
        f"SELECT count(DISTINCT position) AS positions, count(*) AS moves FROM {_BOOK_MOVES}"
    )
    scores, sources = {False: Tally(), True: Tally()}, Counter[str]()
    for row in db.query(
        "SELECT color, source, iif(source = 'inferred', standing, result) AS outcome,"
        " count(*) AS games FROM games GROUP BY 1, 2, 3"
    ):
        tally = Result(row["outcome"]).tally(row["color"] == "white")
        is_standing = row["source"] == Source.INFERRED
        scores[is_standing] = scores[is_standing].plus(Tally(*(row["games"] * n for n in tally)))
        sources[row["source"]] += row["games"]
    [(imported_games, own_games, weakened)] = book.db.execute(
        "SELECT (SELECT count(*) FROM imported_games), count(*), total(weakened) FROM games"
    )
    return sizes | {
        "imported_games": imported_games,
        "analysed": count_analyses(book),
        "analysed_by_depth": count_depths(book),
        "profiles": {profile.name: profile.depth for profile in all_profiles(book)},
        "games": own_games,
        **scores[False]._asdict(),
        "standings": scores[True]._asdict(),
        "weakened": int(weakened),
        "sources": dict(sources),
        "bans": db["marks"].count_where("mark < 0"),
        "preferences": db["marks"].count_where("mark > 0"),
        "format": book.version,
        "bytes": book.path.stat().st_size,
    }


def file_problems(book: Book, check: str = "quick_check") -> list[str]:
    for table in TABLES:
        book.db.execute(f"SELECT * FROM {table} LIMIT 0")
    return [row[0] for row in book.db.execute(f"PRAGMA {check}(5)") if row[0] != "ok"]


def problems(book: Book) -> list[str]:
    """Empty for a sound book: its pages, its games, and its counts against those games."""
    try:
        count_apart(book)
        book.db.execute("BEGIN")
        return (
            file_problems(book, "integrity_check")
            or [*_learned_problems(book), *_imported_problems(book)]
            or list(_graph_problems(book))
        )
    except (sqlite3.DatabaseError, ValueError, TypeError, IndexError, AssertionError) as error:
        return [f"it cannot be read ({error})"]
    finally:
        book.db.rollback()


def _learned_problems(book: Book) -> Iterator[str]:
    expected: dict[tuple[int, str, int], Tally] = {}
    for record in games.all_games(book):
        if not _is_legal(record):
            yield f"game {record.uid} has an illegal move"
        else:
            for key, tally in counted(record).items():
                expected[key] = tally.plus(expected.get(key, Tally()))
    rows = book.db.execute("SELECT * FROM learned")
    if wrong := sum(expected.pop(row[:3], None) != row[3:] for row in rows) + len(expected):
        yield f"{wrong} learned counts disagree with the games"


def _graph_problems(book: Book) -> Iterator[str]:
    stored: Iterator[tuple[int, Analysis | DepthTable]]
    stored = itertools.chain(all_analyses(book), all_depths(book))
    for position, analysis in stored:
        board = analysis.line.board()
        if position_key(board) != position or not all(
            legal_move(board, m) for m in analysis.scores
        ):
            yield f"the analysis of {board.fen()} does not fit its position"
    if book.version < VERSION:
        return
    # Sums of hashes, since a large book's visits need not fit in memory.
    expected = sum(
        hash((step.position, ours, record.started, row, *visit))
        for record, row in games.with_rows(book)
        for step, ours, visit in trail(record)
    )
    if expected != sum(map(hash, book.db.execute("SELECT * FROM visits"))):
        yield "the visits disagree with the games"


def _is_legal(record: GameRecord) -> bool:
    board = record.line.board(0)
    for text in record.line.moves:
        if not (move := legal_move(board, text)):
            return False
        board.push(move)
    return True


def _imported_problems(book: Book) -> Iterator[str]:
    [(unexplained,)] = book.db.execute("SELECT count(*) FROM imported")
    for rows in imports.counted_moves(book):
        if len(rows):
            span = (int(rows["position"].min()), int(rows["position"].max()))
            stored = book.db.execute("SELECT * FROM imported WHERE position BETWEEN ? AND ?", span)
            unexplained -= len(set(stored).intersection(imports.as_tuples(rows)))
    if unexplained:
        yield f"{unexplained} imported counts disagree with the imported games"


def prune(book: Book, min_games: int, dry_run: bool = False) -> int:
    """Drop the moves imported from fewer games, unless we have played or marked them."""
    rare = """
        SELECT position, move FROM (
            SELECT position, move, wins + draws + losses AS games, 0 AS weight FROM imported
            UNION ALL SELECT position, move, wins + draws + losses, weight FROM borrowed
        ) GROUP BY position, move HAVING sum(games) < ? AND NOT max(weight)
        EXCEPT SELECT position, move FROM learned
        EXCEPT SELECT position, move FROM marks WHERE mark
    """
    with book.transaction():
        book.db.execute(f"CREATE TEMP TABLE rare AS {rare}", (min_games,))
        [(count,)] = book.db.execute("SELECT count(*) FROM rare")
        for table in () if dry_run else ("imported", "borrowed"):
            book.db.execute(f"DELETE FROM {table} WHERE (position, move) IN (SELECT * FROM rare)")
        book.db.execute("DROP TABLE rare")
        if count and not dry_run:
            reattach(book)
    if count and not dry_run:
        sqlite_utils.Database(book.db).vacuum()
        book.bring_main_up_to_date()
    return int(count)


@dataclass(frozen=True)
class GameFilter:
    """A game must meet every condition that is set."""

    opponent: str = ""
    engine: str = ""
    since: float = float("-inf")
    before: float = float("inf")

    def matches(self, record: GameRecord) -> bool:
        opponents = (record.opponent, record.pgn_opponent)
        return (
            (not self.opponent or any(same_name(self.opponent, name) for name in opponents))
            and (not self.engine or same_name(self.engine, record.engine))
            and self.since <= record.started < self.before
        )


def forget(book: Book, which: GameFilter, dry_run: bool = False) -> int:
    """Remove games with all that they taught, and return how many."""
    with book.transaction():
        uids = [record.uid for record in games.all_games(book) if which.matches(record)]
        for uid in () if dry_run else uids:
            if found := games.with_claim(book, uid):
                games.remove_game(book, found[0])
        if uids and not dry_run:
            relearn(book)
    return len(uids)


def forget_analyses(book: Book, engine: str, dry_run: bool = False) -> int:
    """Those by one engine, or with no name all. Returns how many."""
    with book.transaction():
        count = 0
        for table in ("analysis", "depths"):
            rows = book.db.execute(f"SELECT position, engine FROM {table}")
            doomed = [(key,) for key, name in rows if not engine or same_name(engine, name)]
            count += len(doomed)
            if not dry_run:
                book.db.executemany(f"DELETE FROM {table} WHERE position = ?", doomed)
        if count and not dry_run:
            relearn(book)
    return count
