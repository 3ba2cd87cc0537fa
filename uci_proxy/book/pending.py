"""Games on their way into a book, kept in journals so that a kill loses none.

Appending a line takes microseconds and waits for nobody, which no write to a shared book can
promise. Each proxy holds a lock while it lives; once that is free, anyone stores its games.
"""

import contextlib
import itertools
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from uci_proxy.book.book_error import BookError
from uci_proxy.book.score_sides import Probe, records_of
from uci_proxy.book.settling import record_game
from uci_proxy.book.store import Book
from uci_proxy.book.upgrading import count_apart
from uci_proxy.folders import data_folder
from uci_proxy.game.live import LiveGame
from uci_proxy.game.record import GameRecord
from uci_proxy.locks import FileLock
from uci_proxy.uci.options import EMPTY, STAND_IN_NAME

_NEW_LOCK_SECONDS = 60


def journal_folders(book_path: Path) -> tuple[Path, Path]:
    """Beside the book, and a spare one for when that cannot be written."""
    path = book_path.resolve()
    spare = f"{zlib.crc32(os.fsencode(os.path.normcase(path))):08x}-{path.name}"
    return Path(f"{path}-pending"), data_folder() / "pending" / spare


def read_up_to_date(book_path: Path) -> Book:
    """Open a book for reading, after storing the games of killed proxies if that can be."""
    if any(any(folder.glob("*.jsonl")) for folder in journal_folders(book_path)):
        with contextlib.suppress(BookError), Book.write(book_path, wait=2) as book:
            store_abandoned(book)
    return read_for_people(book_path)


def read_for_people(book_path: Path) -> Book:
    book = Book.read(book_path)
    with book.explaining_errors():
        count_apart(book)
    return book


def store_abandoned(book: Book, probe: Probe = lambda _: None) -> list[GameRecord]:
    """Store the games of proxies that are gone."""
    stored = []
    for journal in itertools.chain(*map(_abandoned, journal_folders(book.path))):
        stored += store_game(book, replay(journal), probe)
        remove_file(journal)
    return stored


def store_game(book: Book, game: LiveGame | None, probe: Probe) -> list[GameRecord]:
    """Returns the records that were new."""
    if not game or not (records := records_of(book, game, probe)):
        return []
    with book.transaction():
        return [new for record in records if (new := record_game(book, record))]


def _abandoned(folder: Path) -> Iterator[Path]:
    for owner in {path.name.partition(".")[0] for path in folder.glob("*.*")}:
        lock_path = folder / f"{owner}.lock"
        journals = sorted(folder.glob(f"{owner}.*.jsonl"))
        try:
            # A lock file exists a moment before its owner holds it.
            if not journals and time.time() - lock_path.stat().st_mtime < _NEW_LOCK_SECONDS:
                continue
            FileLock(lock_path).release()
        except (OSError, sqlite3.Error):
            continue
        yield from journals
        remove_file(lock_path)


def replay(journal: Path) -> LiveGame | None:
    game = None
    # A power cut can tear the last line, and another proxy may have stored the file by now.
    with contextlib.suppress(FileNotFoundError, ValueError):
        for line in journal.read_bytes().splitlines():
            for step in json.loads(line):
                if game is None:
                    game = LiveGame.begin(step)
                else:
                    game.apply(step)
    if game:
        # A journal of format 1 has no step for these.
        game.weakened |= game.engine == STAND_IN_NAME
        game.opponent = "" if game.opponent == EMPTY else game.opponent
    return game


def remove_file(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
