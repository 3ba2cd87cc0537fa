"""Analysis during a training game, paid for by the time that games take.

The analysed move is played at once, so the book grows along replies that were really made.
"""

import contextlib
import time

import chess

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.needs import need
from uci_proxy.book.analyses import scores_at
from uci_proxy.book.evidence import THINKING, Mark, evidence_at
from uci_proxy.book.store import Book
from uci_proxy.errors import UserError
from uci_proxy.game.analysis import Analysis
from uci_proxy.game.keys import legal_move, position_key
from uci_proxy.game.line import Line

_REMEMBERED = 10_000


class Study:
    def __init__(self, analyst: Analyst, effort: int, share: float) -> None:
        self._analyst, self._effort, self._share = analyst, effort, share
        self._credit, self._is_checked = 0.0, False
        self._done: dict[int, Analysis] = {}
        """The book that a worker reads lags behind what the worker has found."""
        self._new: list[Analysis] = []
        self._seconds = 0.0

    def move(self, book: Book, board: chess.Board) -> chess.Move | None:
        """The best move, if the position needs analysis and there is time for it."""
        if self._credit <= 0:
            return None
        position = position_key(board)
        moves = evidence_at(book, position)
        effort, lines, urgency = need(moves, scores_at(book, position), self._effort)
        games = 1 + sum(own.played.games for move, own in moves.items() if move != THINKING)
        if games * urgency < 1:
            return None
        if position not in self._done or self._done[position].effort < effort:
            self._analyse(position, board, effort, lines)
        if position not in self._done or any(own.mark != Mark.NONE for own in moves.values()):
            return None
        return legal_move(board, next(iter(self._done[position].scores)))

    def _analyse(self, position: int, board: chess.Board, effort: int, lines: int) -> None:
        if len(self._done) >= _REMEMBERED:
            self._done.clear()
        started = time.perf_counter()
        # The game can do without it, and the lost time keeps further attempts rare.
        with contextlib.suppress(UserError):
            if not self._is_checked:
                self._analyst.check()
                self._is_checked = True
            self._done[position] = self._analyst.analyse(Line.of(board), effort, lines)
            self._new.append(self._done[position])
        seconds = time.perf_counter() - started
        self._credit -= seconds
        self._seconds += seconds

    def end_game(self, seconds: float) -> tuple[tuple[Analysis, ...], float]:
        """Takes the game's whole time. Returns its analyses and the time that went to them."""
        found, spent = tuple(self._new), self._seconds
        self._new, self._seconds = [], 0.0
        self._credit += self._share * (seconds - spent)
        return found, spent

    def close(self) -> None:
        self._analyst.close()
