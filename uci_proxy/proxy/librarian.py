"""The book as the proxy uses it. Any trouble costs a book move and one message, never the game."""

import random
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path

import chess

from uci_proxy.book.book_error import BookError
from uci_proxy.book.disks import is_on_network
from uci_proxy.book.occasion import Occasion
from uci_proxy.book.selection import OutOfBook, choose, likeliest_reply
from uci_proxy.book.store import Book
from uci_proxy.engine.spec import Engine
from uci_proxy.engine.start import probe_score_side
from uci_proxy.errors import UserError
from uci_proxy.folders import default_book, starter_book, typed_path
from uci_proxy.game.live import LiveGame, Step
from uci_proxy.proxy.host_pgn import host_pgn
from uci_proxy.proxy.learner import Learner
from uci_proxy.proxy.messages import Messages
from uci_proxy.proxy.options import BOOK_FILE, LEARN, RESULTS_PGN, SEED, Settings, Value
from uci_proxy.proxy.player import BookMove

_READ_SECONDS = 0.05
_CREATE_SECONDS = 5.0
_CLOSE_SECONDS = 3.0


class Librarian:
    """Opens the book only when it is needed, since hosts set options in any order."""

    def __init__(
        self,
        settings: Settings,
        tell: Callable[[str], None],
        log: Callable[[str], None],
        running_engine: Callable[[], Engine],
    ) -> None:
        self._running_engine = running_engine
        self._probed: dict[str, bool | None] = {}
        self._settings, self._messages = settings, Messages(tell, log)
        self._revision = -1
        self._opened: tuple[Value, Value] | None = None
        self._must_open = False
        self._book: Book | None = None
        self._learner: Learner | None = None
        self._results: Path | None = None
        self._seed: Value = 0
        self._rng = random.Random()

    def ask(self, board: chess.Board, occasion: Occasion, ponder: bool) -> BookMove | OutOfBook:
        self._follow_settings()
        if not self._book:
            return OutOfBook("the book could not be opened")
        try:
            choice = choose(self._book, board, self._settings.policy, self._rng, occasion)
            if isinstance(choice, OutOfBook):
                return choice
            reply = None
            if ponder:
                reply = likeliest_reply(self._book, board, choice.move, occasion.opponent)
            return BookMove(choice.move, choice.posterior.score, reply)
        except (sqlite3.Error, ArithmeticError, TypeError, ValueError) as error:
            problem = error if isinstance(error, sqlite3.Error) else f"bad counts ({error})."
            self._messages.trouble(f"{BookError(self._book.path, problem)} The engine plays.")
            return OutOfBook("the book could not be read")

    def prepare(self) -> threading.Event | None:
        """Returns an event that is set once learning has caught up, if it is behind."""
        self._follow_settings()
        if not self._learner:
            return None
        self._learner.prepare()
        return self._learner.take_caught_up()

    def journal(self, steps: list[Step]) -> None:
        if steps[0][0] == "begin":
            self._follow_settings()
        if self._learner:
            self._learner.journal(steps)

    def learn(self, game: LiveGame | None) -> None:
        if self._learner:
            self._learner.catch_up(self._results, game)
        book = self._book
        if not game and (not book or book.has_changed):
            # A new game is the time to open again a book that failed, or was deleted or replaced.
            self._revision, self._must_open = -1, True

    def close(self) -> None:
        if self._book:
            self._book.close()
        if self._learner:
            self._learner.close(_CLOSE_SECONDS)
        self._book = self._learner = None

    def finish(self) -> None:
        """Results may have arrived since the last launch, even if no game was played."""
        if self._settings[RESULTS_PGN] or self._learner:
            self._follow_settings()
        self.close()

    def _follow_settings(self) -> None:
        settings = self._settings
        if settings.revision == self._revision:
            return
        self._revision = settings.revision
        if settings[SEED] != self._seed:
            self._seed = settings[SEED]
            self._rng.seed(self._seed or None)
        named = str(settings[RESULTS_PGN])
        self._results = typed_path(named) if named else host_pgn() if settings[LEARN] else None
        if self._opened != (settings[BOOK_FILE], settings[LEARN]):
            self._opened, self._must_open = (settings[BOOK_FILE], settings[LEARN]), True
            self.close()
            self._messages.recovered()
        try:
            if self._must_open:
                self._open(str(settings[BOOK_FILE]), bool(settings[LEARN]))
            if self._results and not self._results.parent.is_dir():
                self._messages.tell(f"ResultsPGN {self._results}: its folder does not exist.")
        except (UserError, OSError) as error:
            self._messages.trouble(str(error))
        if self._learner:
            self._learner.catch_up(self._results)

    def _open(self, name: str, learn: bool) -> None:
        if self._book:
            self._book.close()
        self._book, self._must_open = None, False
        path = typed_path(name) if name else default_book()
        if learn and path.resolve() == starter_book():
            self._messages.tell(f"{path} is the starter book, which never learns. Use a copy.")
        elif learn:
            self._prepare_learning(path, is_default=not name)
        self._book = Book.read(path if name or path.exists() else starter_book(), _READ_SECONDS)

    def _prepare_learning(self, path: Path, is_default: bool) -> None:
        """Even a book that cannot be written may be read, and its games can wait."""
        try:
            if not path.exists() or not path.stat().st_size:
                Book.write(path, create=True, seed=starter_book(), wait=_CREATE_SECONDS).close()
                say = (
                    self._messages.log if is_default and not self._learner else self._messages.tell
                )
                gone = "The book was moved or deleted. " if self._learner else ""
                say(f"{gone}Created {path} from the starter book.")
            elif not self._learner and is_on_network(path):
                # It can leave the write-ahead log only while nobody reads it.
                Book.write(path, wait=_READ_SECONDS).close()
        except (UserError, OSError) as error:
            self._messages.trouble(str(error))
        self._learner = self._learner or Learner(path, self._messages, self._scores_for_white)

    def _scores_for_white(self, name: str) -> bool | None:
        """Asks a second process of the engine, so that the one that plays is left alone."""
        if name not in self._probed:
            self._probed[name] = probe_score_side(self._running_engine(), name)
        return self._probed[name]
