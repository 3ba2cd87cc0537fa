"""The lines that lead to a book's own analyses, their values, and the work that is left to do.

Callers hold the transaction.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from uci_proxy.book.model.evidence import BackedUp
from uci_proxy.book.storage.store import Book

_PARENTS = "SELECT position FROM cache_links WHERE child = :position"
_LISTED = "(SELECT value FROM json_each(?))"


class Link(NamedTuple):
    position: int
    move: str
    child: int
    fen: str
    ply: int


def put_links(book: Book, links: Iterable[Link]) -> None:
    book.insert("cache_links", ((*link, True) for link in links))


def has_link(book: Book, position: int, move: str) -> bool:
    return bool(book.count("cache_links", "position = ? AND move = ?", position, move))


def mark_changed(book: Book, position: int) -> None:
    """Its own moves need new values, as do the moves before it, of either side."""
    book.db.execute(
        "UPDATE cache_links SET is_stale = 1"
        f" WHERE position = :position OR child = :position OR child IN ({_PARENTS})",
        {"position": position},
    )


def mark_all_stale(book: Book) -> None:
    book.db.execute("UPDATE cache_links SET is_stale = 1")


def deepest_stale(book: Book) -> Link | None:
    query = f"SELECT {', '.join(Link._fields)} FROM cache_links WHERE is_stale ORDER BY ply DESC"
    row = book.db.execute(f"{query} LIMIT 1").fetchone()
    return Link._make(row) if row else None


def mark_done(book: Book, link: Link, has_changed: bool) -> None:
    """A change goes on only toward the start, which is what ends a cycle."""
    done = "UPDATE cache_links SET is_stale = 0 WHERE position = :position AND move = :move"
    book.db.execute(done, link._asdict())
    if has_changed:
        onward = f"UPDATE cache_links SET is_stale = 1 WHERE child IN ({_PARENTS}) AND ply < :ply"
        book.db.execute(onward, link._asdict())


def put_value(book: Book, position: int, move: str, value: BackedUp, opponent: int = 0) -> None:
    book.insert("cache_values", [(position, opponent, move, *value)], "REPLACE")


def valued_opponents(book: Book, link: Link) -> list[int]:
    """Those against whom the move has a value of its own."""
    query = "SELECT opponent FROM cache_values WHERE position = ? AND opponent AND move = ?"
    return [own for (own,) in book.db.execute(query, (link.position, link.move))]


def keep_values(book: Book, opponent: int, positions: Iterable[int]) -> None:
    """Remove those that hold against this opponent in any other position."""
    query = f"DELETE FROM cache_values WHERE opponent = ? AND position NOT IN {_LISTED}"
    book.db.execute(query, (opponent, json.dumps([*positions])))


def keep_opponents(book: Book, opponents: Iterable[int]) -> None:
    """Remove the values that hold against any other."""
    query = f"DELETE FROM cache_values WHERE opponent AND opponent NOT IN {_LISTED}"
    book.db.execute(query, (json.dumps([*opponents]),))


def take_waiting(book: Book, kind: str, count: int) -> list[int]:
    """The ids of games or analyses that are not in the cache yet. The preparation has one row."""
    rows = book.db.execute(
        "DELETE FROM cache_waiting WHERE kind = ?1 AND id IN"
        " (SELECT id FROM cache_waiting WHERE kind = ?1 ORDER BY id DESC LIMIT ?2) RETURNING id",
        (kind, count),
    )
    return [own for (own,) in rows.fetchall()]


def is_complete(book: Book) -> bool:
    """Values that are merely stale may still be read."""
    return book.is_current and not book.db.execute("SELECT 1 FROM cache_waiting").fetchone()
