"""Games on their way into a book, kept in a folder beside it so that a kill loses none.

Appending a line takes microseconds and waits for nobody, which no write to a shared book can
promise. Each proxy holds a lock while it lives; once that is free, anyone stores its games.
"""

import contextlib
import itertools
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from io import FileIO
from pathlib import Path

from uci_proxy.book.settling import record_game
from uci_proxy.book.store import Book, BookError
from uci_proxy.game.live import LiveGame, Step
from uci_proxy.game.record import GameRecord
from uci_proxy.locks import FileLock

_NEW_LOCK_SECONDS = 60


def _folder(book_path: Path) -> Path:
    return Path(f"{book_path.resolve()}-pending")


class PendingGames:
    """One proxy's journals. Raises OSError or sqlite3.Error where it cannot write."""

    def __init__(self, book_path: Path) -> None:
        self._folder = _folder(book_path)
        self._owner = os.urandom(8).hex()
        self._journal: FileIO | None = None
        self._spare: FileIO | None = None
        self._numbers = itertools.count()
        self._paths: dict[str, Path] = {}
        self._folder.mkdir(exist_ok=True)
        self._lock = FileLock(self._folder / f"{self._owner}.lock")

    def prepare(self) -> None:
        """Create the next game's journal now: a virus scanner can make that take a while."""
        if not self._spare:
            self._spare = FileIO(
                self._folder / f"{self._owner}.{next(self._numbers):08}.jsonl", "a"
            )

    def write(self, steps: list[Step]) -> None:
        if steps[0][0] == "begin":
            self.end_game()
            self.prepare()
            assert self._spare
            self._journal, self._spare = self._spare, None
            self._paths[steps[0][1]] = Path(str(self._journal.name))
        if self._journal:
            self._journal.write(json.dumps(steps).encode() + b"\n")

    def end_game(self) -> None:
        journal, self._journal = self._journal, None
        if journal:
            journal.close()

    def discard(self, uid: str) -> None:
        """The game is in the book. A journal that stays behind is only stored again, in vain."""
        if path := self._paths.pop(uid, None):
            _remove(path)

    def close(self) -> None:
        self.end_game()
        if self._spare:
            self._spare.close()
            _remove(Path(str(self._spare.name)))
        self._lock.release()
        _remove(self._folder / f"{self._owner}.lock")


def read_up_to_date(book_path: Path) -> Book:
    """Open a book for reading, after storing the games of killed proxies if it can be written."""
    if any(_folder(book_path).glob("*.jsonl")):
        with contextlib.suppress(BookError), Book.write(book_path, wait=2) as book:
            store_abandoned(book)
    return Book.read(book_path)


def store_abandoned(book: Book) -> list[GameRecord]:
    """Store the games of proxies that are gone."""
    stored = []
    for journal in _abandoned(_folder(book.path)):
        records = _replay(journal)
        with book.transaction():
            stored += [new for record in records if (new := record_game(book, record))]
        _remove(journal)
    return stored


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
        _remove(lock_path)


def _replay(journal: Path) -> list[GameRecord]:
    game = None
    # A power cut can tear the last line, and another proxy may have stored the file by now.
    with contextlib.suppress(FileNotFoundError, ValueError):
        for line in journal.read_bytes().splitlines():
            for step in json.loads(line):
                if game is None:
                    game = LiveGame.begin(step)
                else:
                    game.apply(step)
    return game.records() if game else []


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
