"""Write finished games and the host's results to a book, in a thread that nobody waits for."""

import sqlite3
import threading
import time
from collections import deque
from pathlib import Path

import chess

from uci_proxy.book.journals import Journals
from uci_proxy.book.pending import replay, store_abandoned
from uci_proxy.book.settling import record_game
from uci_proxy.book.store import Book, BookError
from uci_proxy.folders import file_identity
from uci_proxy.formats.pgn_results import read_new_results
from uci_proxy.game.live import LiveGame, Step
from uci_proxy.game.record import GameRecord
from uci_proxy.proxy.messages import Messages

_LOCK_SECONDS = 2.0
_POLL_SECONDS = 2.0
_POLL_SHARE = 0.005
"""Of the time, at most, goes to looking for results that have not come."""
_GAMES_BEFORE_DOUBT = 4


class Learner:
    def __init__(self, path: Path, messages: Messages) -> None:
        self._path, self._messages = path, messages
        self._results: Path | None = None
        self._finished: deque[LiveGame] = deque()
        self._shelved: deque[tuple[str, Path]] = deque()
        """Games that the book could not take wait in their journals, not in memory."""
        self._games_stored = 0
        self._book: Book | None = None
        self._file: int | None = None
        self._journals = Journals(path)
        self._closing = False
        self._wake = threading.Event()
        self._caught_up: threading.Event | None = None
        self._askers: deque[threading.Event] = deque()
        self._is_held_up = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def journal(self, steps: list[Step]) -> None:
        try:
            self._journals.write(steps)
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", error)
            self._messages.trouble(
                f"Cannot save games beside {self._path} or in the data folder: {reason}. "
                "They are kept while this process lives."
            )

    def prepare(self) -> None:
        self._journals.prepare()

    def catch_up(self, results: Path | None, game: LiveGame | None = None) -> None:
        self._results = results
        if game:
            self._journals.end_game()
            self._finished.append(game)
        self._caught_up = threading.Event()
        self._askers.append(self._caught_up)
        self._wake.set()

    def take_caught_up(self) -> threading.Event | None:
        """Set when the latest request is done. Nobody should wait for a book that is stuck."""
        event, self._caught_up = self._caught_up, None
        return None if self._is_held_up else event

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
            self._try_work()
            for asker in askers:
                asker.set()
            pause = max(_POLL_SECONDS, (time.thread_time() - started) / _POLL_SHARE)
            pause = min(pause, 60) if self._results or self._is_held_up else None
        self._journals.close()
        self._close_book()

    def _try_work(self) -> None:
        try:
            self._work()
        except Exception as error:
            cause = BookError(self._path, error) if isinstance(error, sqlite3.Error) else error
            problem = cause if isinstance(cause, BookError) else f"Learning is held up: {cause}"
            self._messages.trouble(f"{problem} Games are kept until then.")
            self._is_held_up = True
            # A connection that was opened read-only would stay so.
            self._close_book()
            while self._finished and (path := self._journals.whole_journal(self._finished[0].uid)):
                self._shelved.append((self._finished.popleft().uid, path))
        else:
            if self._is_held_up:
                self._messages.recovered()
            self._is_held_up = False

    def _close_book(self) -> None:
        book, self._book = self._book, None
        if book:
            book.close()

    def _work(self) -> None:
        if self._file != file_identity(self._path):
            # Writing to a deleted file would succeed, and lose the games.
            self._close_book()
        if not self._book:
            self._file = file_identity(self._path)
            self._book = Book.write(self._path, wait=_LOCK_SECONDS)
        book = self._book
        for record in store_abandoned(book):
            self._log_game("recovered", record)
        while self._shelved:
            uid, journal = self._shelved[0]
            self._store(book, uid, replay(journal))
            self._shelved.popleft()
        self._store_finished(book)
        if self._results:
            self._read_results(book, self._results)

    def _read_results(self, book: Book, results: Path) -> None:
        try:
            for news in read_new_results(book, results):
                if isinstance(news, str):
                    self._messages.tell(f"ResultsPGN: {news}")
                else:
                    self._log_game("settled", news)
                self._store_finished(book)
            if self._games_stored >= _GAMES_BEFORE_DOUBT and not results.exists():
                cure = "Give the host's full path."
                self._messages.tell(f"ResultsPGN {results} does not exist. {cure}")
        except OSError as error:
            self._messages.tell(f"Cannot read ResultsPGN {results}: {error.strerror}.")

    def _store_finished(self, book: Book) -> None:
        while self._finished:
            self._store(book, self._finished[0].uid, self._finished[0].records())
            self._finished.popleft()

    def _store(self, book: Book, uid: str, records: list[GameRecord]) -> None:
        with book.transaction():
            stored = [record_game(book, record) for record in records]
        self._games_stored += 1
        self._journals.discard(uid)
        for record in filter(None, stored):
            self._log_game("stored", record)

    def _log_game(self, verb: str, record: GameRecord) -> None:
        result, source, reason, forfeit = record.verdict
        self._messages.log(
            f"{verb} game {record.uid} as {chess.COLOR_NAMES[record.color]}: {result}, source"
            f" {source}{f' ({reason})' if reason else ''}{', a forfeit' if forfeit else ''}"
        )
