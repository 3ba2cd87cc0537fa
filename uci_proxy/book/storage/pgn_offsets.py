"""How far each of the hosts' PGN files has been read, shared by all proxies on a book."""

import os
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from uci_proxy.book.storage.store import Book


class PgnOffset(NamedTuple):
    stamp: str = ""
    """The file's size and time when it was last read to its end."""
    consumed: int = 0
    checksum: int = 0
    """Of the bytes before `consumed`, to notice a file that was replaced."""


def offset_in(book: Book, path: Path) -> PgnOffset:
    row = book.db.execute(
        "SELECT stamp, consumed, checksum FROM pgn_files WHERE path = ?", (path.as_uri(),)
    ).fetchone()
    return PgnOffset(*row) if row else PgnOffset()


def set_offset(book: Book, path: Path, mark: PgnOffset) -> None:
    book.db.execute(
        "INSERT INTO pgn_files VALUES (NULL, ?1, ?2, ?3, ?4)"
        " ON CONFLICT DO UPDATE SET stamp = ?2, consumed = ?3, checksum = ?4",
        (path.as_uri(), *mark),
    )


def start_over(book: Book, path: Path) -> None:
    set_offset(book, path, PgnOffset())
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


def latest_read(book: Book, folder: Path, count: int) -> list[str]:
    """The names of the folder's files that were met last."""
    rows = book.db.execute(
        "SELECT substr(path, length(?1) + 1) FROM pgn_files"
        " WHERE substr(path, 1, length(?1)) = ?1 ORDER BY id DESC LIMIT ?2",
        (f"{folder.as_uri()}/", count),
    )
    return [unquote(name, errors="surrogateescape") for (name,) in rows]


def known_names(book: Book, folder: Path) -> Iterable[int]:
    """The checksums of the names that the folder has held."""
    known = "SELECT names FROM pgn_folders WHERE path = ?"
    row = book.db.execute(known, (folder.as_uri(),)).fetchone()
    return array("I", row[0] if row else b"")


def set_known_names(book: Book, folder: Path, checksums: Iterable[int]) -> None:
    row = (folder.as_uri(), array("I", checksums).tobytes())
    book.db.execute("INSERT OR REPLACE INTO pgn_folders VALUES (?, ?)", row)


def sources(book: Book) -> list[Path]:
    """The files and folders that proxies have taken results from."""
    return [Path(os.fsdecode(raw)) for (raw,) in book.db.execute("SELECT path FROM pgn_sources")]


def has_source(book: Book, path: Path) -> bool:
    known = "SELECT 1 FROM pgn_sources WHERE path = ?"
    return bool(book.db.execute(known, (os.fsencode(path),)).fetchone())


def add_source(book: Book, path: Path) -> None:
    book.db.execute("INSERT OR IGNORE INTO pgn_sources VALUES (?)", (os.fsencode(path),))
