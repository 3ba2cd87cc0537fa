"""Write finished games and the host's results to a book, in a thread that nobody waits for."""

import contextlib
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import chess

from uci_proxy.book.pending import PendingGames, store_abandoned
from uci_proxy.book.settling import record_game
from uci_proxy.book.store import Book, BookError
from uci_proxy.formats.pgn_results import read_new_results
from uci_proxy.game.live import LiveGame, Step
from uci_proxy.game.record import GameRecord

_LOCK_SECONDS = 2.0
_POLL_SECONDS = 2.0
_POLL_SHARE = 0.005
"""Of the time, at most, goes to looking for results that have not come."""
_GAMES_BEFORE_DOUBT = 4


class Learner:
    def __init__(self, path: Path, tell: Callable[[str], None], log: Callable[[str], None]) -> None:
        self._path, self._tell, self._log = path, tell, log
        self._results: Path | None = None
        self._finished: deque[LiveGame] = deque()
        self._games_stored = 0
        self._book: Book | None = None
        self._pending: PendingGames | None = None
        self._closing = False
        self._wake = threading.Event()
        self._caught_up: threading.Event | None = None
        self._askers: deque[threading.Event] = deque()
        self._thread = threading.Thread(target=self._run, daemon=True)
        try:
            self._pending = PendingGames(path)
        except (OSError, sqlite3.Error) as error:
            self._cannot_journal(error)
        self._thread.start()

    def journal(self, steps: list[Step]) -> None:
        try:
            if self._pending:
                self._pending.write(steps)
        except OSError as error:
            self._cannot_journal(error)

    def prepare(self) -> None:
        with contextlib.suppress(OSError):
            if self._pending:
                self._pending.prepare()

    def _cannot_journal(self, error: Exception) -> None:
        reason = getattr(error, "strerror", error)
        self._tell(f"Cannot save games in progress beside {self._path}: {reason}.")

    def catch_up(self, results: Path | None, game: LiveGame | None = None) -> None:
        self._results = results
        if game:
            if self._pending:
                self._pending.end_game()
            self._finished.append(game)
        self._caught_up = threading.Event()
        self._askers.append(self._caught_up)
        self._wake.set()

    def take_caught_up(self) -> threading.Event | None:
        """Set when the latest request is done. Handed out once, so a stuck book delays once."""
        event, self._caught_up = self._caught_up, None
        return event

    def close(self, patience: float) -> None:
        """What is not stored in time stays in the journal, for the next launch."""
        self._closing = True
        self._wake.set()
        self._thread.join(patience)

    def _run(self) -> None:
        pause, last_round = None, False
        while not last_round:
            self._wake.wait(pause)
            self._wake.clear()
            last_round = self._closing
            askers = [self._askers.popleft() for _ in range(len(self._askers))]
            started = time.thread_time()
            try:
                self._work()
            except BookError as error:
                self._tell(str(error))
            except sqlite3.Error as error:
                self._tell(f"{BookError(self._path, error)} Games are kept until then.")
            except Exception as error:
                self._tell(f"Learning is held up: {error}")
            for asker in askers:
                asker.set()
            pause = max(_POLL_SECONDS, (time.thread_time() - started) / _POLL_SHARE)
            pause = min(pause, 60) if self._results or self._finished else None
        if self._pending:
            self._pending.close()
        if self._book:
            self._book.close()

    def _work(self) -> None:
        if self._book and not self._path.exists():
            # Writing to a deleted file would succeed, and lose the games.
            self._book.close()
            self._book = None
        book = self._book = self._book or Book.write(self._path, wait=_LOCK_SECONDS)
        for record in store_abandoned(book):
            self._log_game("recovered", record)
        self._store_finished(book)
        if results := self._results:
            for news in read_new_results(book, results):
                if isinstance(news, str):
                    self._tell(f"ResultsPGN: {news}")
                else:
                    self._log_game("settled", news)
                self._store_finished(book)
            if self._games_stored >= _GAMES_BEFORE_DOUBT and not results.exists():
                self._tell(f"ResultsPGN {results} does not exist. Give the host's full path.")

    def _store_finished(self, book: Book) -> None:
        while self._finished:
            game = self._finished[0]
            records = game.records()
            with book.transaction():
                stored = [record_game(book, record) for record in records]
            self._finished.popleft()
            self._games_stored += 1
            if self._pending:
                self._pending.discard(game.uid)
            for record in filter(None, stored):
                self._log_game("stored", record)

    def _log_game(self, verb: str, record: GameRecord) -> None:
        result, source, reason, forfeit = record.verdict
        self._log(
            f"{verb} game {record.uid} as {chess.COLOR_NAMES[record.color]}: {result}, source"
            f" {source}{f' ({reason})' if reason else ''}{', a forfeit' if forfeit else ''}"
        )
