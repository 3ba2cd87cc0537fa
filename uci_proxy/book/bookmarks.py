"""How far each of the hosts' PGN files has been read, shared by all proxies on a book."""

from pathlib import Path
from typing import NamedTuple

from uci_proxy.book.store import Book


class Bookmark(NamedTuple):
    stamp: str = ""
    """The file's size and time when it was last read to its end."""
    consumed: int = 0
    checksum: int = 0
    """Of the bytes before `consumed`, to notice a file that was replaced."""


def bookmark(book: Book, path: Path) -> Bookmark:
    row = book.db.execute(
        "SELECT stamp, consumed, checksum FROM pgn_files WHERE path = ?", (path.as_uri(),)
    ).fetchone()
    return Bookmark(*row) if row else Bookmark()


def set_bookmark(book: Book, path: Path, mark: Bookmark) -> None:
    book.db.execute(
        "INSERT INTO pgn_files VALUES (NULL, ?1, ?2, ?3, ?4)"
        " ON CONFLICT DO UPDATE SET stamp = ?2, consumed = ?3, checksum = ?4",
        (path.as_uri(), *mark),
    )


def start_over(book: Book, path: Path) -> None:
    set_bookmark(book, path, Bookmark())
    book.db.execute(
        "DELETE FROM pgn_sightings WHERE file = (SELECT id FROM pgn_files WHERE path = ?)",
        (path.as_uri(),),
    )


def count_sighting(book: Book, path: Path, fingerprint: str) -> int:
    """How many times this file has now held the game."""
    [(times,)] = book.db.execute(
        "INSERT INTO pgn_sightings SELECT id, ?, 1 FROM pgn_files WHERE path = ?"
        " ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times",
        (fingerprint, path.as_uri()),
    )
    return int(times)
