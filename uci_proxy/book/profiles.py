"""How deep each opponent looks, as `profile` has measured it."""

from collections.abc import Iterable
from typing import NamedTuple

from uci_proxy.book.occasion import name_id
from uci_proxy.book.policy import Policy
from uci_proxy.book.store import Book


class StoredProfile(NamedTuple):
    name: str
    depth: float
    games: int
    stored: float
    """Seconds since the epoch."""


def all_profiles(book: Book) -> list[StoredProfile]:
    rows = book.db.execute("SELECT name, depth, games, stored FROM profiles ORDER BY name")
    return list(map(StoredProfile._make, rows))


def put_profiles(book: Book, profiles: Iterable[StoredProfile]) -> None:
    """Of two for one name, the later one stays."""
    book.db.executemany(
        "INSERT INTO profiles VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " (name, depth, games, stored) = (?2, ?3, ?4, ?5) WHERE (?5, ?3) > (stored, depth)",
        [(name_id(profile.name), *profile) for profile in profiles],
    )


def profiled_depth(book: Book, opponent: int) -> int | None:
    query = "SELECT depth FROM profiles WHERE opponent = ?"
    row = book.db.execute(query, (opponent,)).fetchone() if opponent else None
    return max(1, round(row[0])) if row else None


def opponent_depth(book: Book, opponent: int, policy: Policy) -> int:
    return profiled_depth(book, opponent) or policy.trap_depth
