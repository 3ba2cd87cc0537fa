"""Carry a finished book's lines on, likeliest first, with one move a position and no back-up.

Such a move needs no place in the graph, so it takes a twentieth of the space of an analysis.
"""

import heapq
import itertools
import json
import sqlite3
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import chess

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.engine_pool import results
from uci_proxy.analysis.priority import REPLY_LINES, reply_need
from uci_proxy.book.choose.explain import chances_at
from uci_proxy.book.learn.side_searches import foreseen
from uci_proxy.book.model.context import Context
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import is_decided
from uci_proxy.book.model.replies import Shares, mixed, predict
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.evidence import evidence_at
from uci_proxy.book.storage.imports import SearchRow
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import key_after, legal_move, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.search import Search
from uci_proxy.stats.curve import expected_score
from uci_proxy.workers.interface import Workers

_AS_EXPECTED = 0.67
"""How often an engine that thinks plays the reply that our search expects. Fitted."""
_LESSER = 0.5
"""The urgency of a search that only finds replies, or checks a move that was foreseen."""
_WITHOUT_BOOK = 1 / 3
"""The share of opponents that think from the first move, as in `benchmarks/yardstick.py`."""
_ANOTHER = "another"


class _Turn(Enum):
    OURS = auto()
    FORESEEN = auto()
    """Ours, after the expected reply, so the last search has an answer ready."""
    THEIRS = auto()
    UNEXPECTED = auto()
    """Theirs, in the games where they think and find another reply."""


class _Step(NamedTuple):
    position: int
    turn: _Turn
    is_thinking: bool
    expected: str = ""


class _Question(NamedTuple):
    position: int
    lines: int


class RareLines:
    def __init__(self, book: Book, kept: sqlite3.Connection, effort: int) -> None:
        """Each search is `kept` as it comes, so that another run goes on."""
        self._book, self._kept, self._effort = book, kept, effort
        kept.execute("CREATE TABLE IF NOT EXISTS searches (position, lines, search)")
        rows = kept.execute("SELECT * FROM searches")
        self._known = {_Question(*row[:2]): Search(*json.loads(row[2])) for row in rows}
        self._asked: dict[_Question, list[tuple[_Step, float, Line]]] = {}
        self._arrived: dict[_Step, tuple[float, Line]] = {}
        """The share of the games that has come there, by any line, and not gone on yet."""
        self._queue: list[tuple[float, int, _Step]] = []
        self._order = itertools.count()
        self._answers: dict[int, Search] = {}
        self._foreseen: dict[int, Search] = {}
        for turn, is_thinking in itertools.product((_Turn.OURS, _Turn.THEIRS), (False, True)):
            share = _WITHOUT_BOOK if is_thinking else 1 - _WITHOUT_BOOK
            self._arrive(_Step(position_key(chess.Board()), turn, is_thinking), share, Line())

    def search(self, workers: Workers, count: int, progress: Callable[[int], None]) -> None:
        """Until about that many of our positions have a search of their own."""
        while self._queue and len(self._answers) < count:
            for question, search in filter(None, results(workers, self._tasks(count))):
                with self._kept:
                    row = *question, json.dumps(search)
                    self._kept.execute("INSERT INTO searches VALUES (?, ?, ?)", row)
                self._known[question] = search
                for waiting in self._asked.pop(question):
                    self._arrive(*waiting)
                progress(len(self._answers))

    def rows(self) -> list[SearchRow]:
        return [
            (position, move, cp, search.effort, search.depth)
            for position, search in sorted((self._foreseen | self._answers).items())
            for move, cp in search.scores.items()
            if not evidence_at(self._book, position)
        ]

    def _arrive(self, step: _Step, reach: float, line: Line) -> None:
        earlier, line = self._arrived.get(step, (0.0, line))
        self._arrived[step] = earlier + reach, line
        urgency = _LESSER if step.turn in (_Turn.FORESEEN, _Turn.UNEXPECTED) else 1
        heapq.heappush(self._queue, (-urgency * (earlier + reach), next(self._order), step))

    def _tasks(self, count: int) -> Iterator[Callable[[Analyst], tuple[_Question, Search]]]:
        while self._queue and len(self._answers) < count:
            *_, step = heapq.heappop(self._queue)
            if step not in self._arrived:
                continue
            reach, line = self._arrived.pop(step)
            board = line.board()
            if board.ply() >= Policy().depth or board.is_game_over():
                continue
            if not (question := self._question(step)) or question in self._known:
                self._go_on(step, reach, line, board, question and self._known[question])
                continue
            if question not in self._asked:
                is_ours = question.lines == 1
                effort = self._effort if is_ours else reply_need(None, self._effort, 1).effort
                yield partial(_answer, question=question, line=line, effort=effort)
            self._asked.setdefault(question, []).append((step, reach, line))

    def _question(self, step: _Step) -> _Question | None:
        """The search that the book lacks there."""
        if step.turn is _Turn.UNEXPECTED:
            analysis = analysis_at(self._book, step.position)
            is_wide = analysis and len(analysis.scores) >= REPLY_LINES
            return None if is_wide else _Question(step.position, REPLY_LINES)
        is_answered = step.turn is _Turn.THEIRS or evidence_at(self._book, step.position)
        return None if is_answered else _Question(step.position, 1)

    def _go_on(
        self, step: _Step, reach: float, line: Line, board: chess.Board, search: Search | None
    ) -> None:
        is_ours = step.turn in (_Turn.OURS, _Turn.FORESEEN)
        shares = self._choices(step, board, search) if is_ours else self._replies(step, search)
        for text, share in shares.items():
            if text == _ANOTHER:
                self._arrive(step._replace(turn=_Turn.UNEXPECTED), reach * share, line)
            elif share and (move := legal_move(board, text)):
                turn = _Turn.FORESEEN if text == step.expected else _Turn.OURS
                expected = search.sequel.partition(" ")[0] if is_ours and search else ""
                after = key_after(board, move), _Turn.THEIRS if is_ours else turn, step.is_thinking
                self._arrive(_Step(*after, expected), reach * share, line.then(move.uci()))

    def _choices(self, step: _Step, board: chess.Board, search: Search | None) -> Shares:
        book, context = self._book, Context(is_thinking=step.is_thinking)
        if not search:
            moves = evidence_at(book, step.position)
            return chances_at(book, step.position, moves, Policy(), context)
        [(move, cp)] = search.scores.items()
        if is_decided(expected_score(cp, book.params.slope), book.params):
            return {}
        self._answers[step.position] = search
        if later := foreseen(board, search):
            self._foreseen[position_key(later[0])] = later[1]
        return {move: 1.0}

    def _replies(self, step: _Step, search: Search | None) -> Shares:
        """By the theory table alone: the moves that it vouches for predict other books worse."""
        params, theory = self._book.params, theory_at(step.position)
        if step.turn is _Turn.UNEXPECTED:
            search = search or analysis_at(self._book, step.position)
            likely = predict({}, theory, search, params).by_thinking
            return mixed((1, {move: own for move, own in likely.items() if move != step.expected}))
        expected = {step.expected: _AS_EXPECTED} if step.expected else {}
        by_thinking = expected | {_ANOTHER: 1 - sum(expected.values())}
        prediction = predict({}, theory, None, params)._replace(by_thinking=by_thinking)
        return prediction.shares(step.is_thinking)


def _answer(
    analyst: Analyst, question: _Question, line: Line, effort: int
) -> tuple[_Question, Search]:
    return question, analyst.analyse(line, effort, question.lines).search
