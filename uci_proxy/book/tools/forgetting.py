"""Take games, analyses and rare moves out of a book. Each function returns how many."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlite_utils

from uci_proxy.book.learn.update import Update, updating
from uci_proxy.book.storage.games import all_games
from uci_proxy.book.storage.store import Book
from uci_proxy.game.pgn_game import same_name
from uci_proxy.game.record import GameRecord

_RARE = """
SELECT position, move FROM (
    SELECT position, move, wins + draws + losses AS games, 0 AS weight FROM imported
    UNION ALL SELECT position, move, wins + draws + losses, weight FROM borrowed
) GROUP BY position, move HAVING sum(games) < ? AND NOT max(weight)
EXCEPT SELECT position, move FROM cache_visits WHERE ours
EXCEPT SELECT position, move FROM marks WHERE mark
"""


@dataclass(frozen=True)
class GameFilter:
    """A game must meet every condition that is set."""

    opponent: str = ""
    engine: str = ""
    since: float = -math.inf
    before: float = math.inf

    def matches(self, record: GameRecord) -> bool:
        opponents = (record.opponent, record.pgn_opponent)
        return (
            (not self.opponent or any(same_name(self.opponent, name) for name in opponents))
            and (not self.engine or same_name(self.engine, record.engine))
            and self.since <= record.started < self.before
        )


def forget(book: Book, which: GameFilter, dry_run: bool = False) -> int:
    with updating(book) as update:
        uids = [(record.uid,) for record in all_games(book) if which.matches(record)]
        _delete(update, {"games WHERE uid = ?": uids}, dry_run)
    return len(uids)


def forget_analyses(book: Book, engine: str, dry_run: bool = False) -> int:
    """Those by one engine, or with no name all."""
    with updating(book) as update:
        doomed = {
            f"{table} WHERE position = ?": [
                (position,)
                for position, name in book.db.execute(f"SELECT position, engine FROM {table}")
                if not engine or same_name(engine, name)
            ]
            for table in ("analysis", "depths")
        }
        _delete(update, doomed, dry_run)
    return sum(map(len, doomed.values()))


def prune(book: Book, min_games: int, dry_run: bool = False) -> int:
    """The moves imported from fewer games, unless we have played or marked them."""
    with updating(book) as update:
        rare = book.db.execute(_RARE, (min_games,)).fetchall()
        where = "{} WHERE position = ? AND move = ?"
        _delete(update, {where.format(table): rare for table in ("imported", "borrowed")}, dry_run)
    if rare and not dry_run:
        sqlite_utils.Database(book.db).vacuum()
        book.bring_main_up_to_date()
    return len(rare)


def _delete(update: Update, doomed: Mapping[str, Sequence[Any]], dry_run: bool) -> None:
    if any(doomed.values()) and not dry_run:
        for rows, keys in doomed.items():
            update.book.db.executemany(f"DELETE FROM {rows}", keys)
        update.rebuild()
