"""A worker's part of a match: it keeps the engines, and plays the rounds that it is handed."""

import contextlib
import random
import time
from typing import NamedTuple

from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.analysis.study import Study
from uci_proxy.book.occasion import name_id
from uci_proxy.book.store import Book
from uci_proxy.engine.client import EngineClient, EngineFailure
from uci_proxy.engine.command import engine_command
from uci_proxy.game.analysis import Analysis
from uci_proxy.match.clock import usual_effort
from uci_proxy.match.game import Played, Seat, play_game
from uci_proxy.match.setup import Limits, Setup, Side
from uci_proxy.uci.lines import host_text
from uci_proxy.workers.interface import Files


class Game(NamedTuple):
    white: int
    black: int
    """Indexes into the setup's sides."""
    engines: tuple[str, str]
    played: Played
    analyses: tuple[Analysis, ...] = ()
    seconds: tuple[float, float] = (0.0, 0.0)
    """For the play, and for the analyses."""

    def result_for(self, side: int) -> int:
        """In half points."""
        return self.played.verdict.result.half_points(side == self.white)

    @property
    def offender(self) -> int:
        return self.black if len(self.played.moves) % 2 else self.white


class Round(NamedTuple):
    number: int
    games: tuple[Game, ...]


class Table:
    def __init__(self, setup: Setup, seed: int) -> None:
        self._setup, self._seed = setup, seed
        self._engines: dict[int, EngineClient] = {}
        # Only learners analyse, and they all share one engine and one book.
        self._study = _study_for(setup.sides[0], setup.limits)

    def run(self, task: int, files: Files) -> Round:
        """The same round number gives the same random choices, on any worker."""
        rng = random.Random(f"{self._seed}/{task}")
        with contextlib.ExitStack() as stack:
            books = {name: stack.enter_context(Book.read(path)) for name, path in files.items()}
            games = [self._play(sides, books, rng) for sides in self._setup.games_in(task)]
        return Round(task, tuple(games))

    def _play(self, indexes: tuple[int, int], books: dict[str, Book], rng: random.Random) -> Game:
        setup = self._setup
        engines = [self._fresh_engine(index) for index in indexes]
        white, black = (host_text(engine.name) for engine in engines)
        sides = [setup.sides[index] for index in indexes]
        seats = [
            Seat(
                engine,
                books.get(side.book or ""),
                side.policy,
                self._study if side.growth else None,
                name_id(opponent),
                side.depth,
            )
            for engine, side, opponent in zip(engines, sides, (black, white), strict=True)
        ]
        started = time.perf_counter()
        played = play_game(seats, setup.limits, setup.adjudication, rng)
        seconds = time.perf_counter() - started
        analyses, spent = self._study.end_game(seconds) if self._study else ((), 0.0)
        game = Game(*indexes, (white, black), played, analyses, (seconds - spent, spent))
        if played.verdict.forfeit:
            self._engines.pop(game.offender).close()
        return game

    def _fresh_engine(self, index: int) -> EngineClient:
        """One that will not start at all is a broken set-up, and raises."""
        if engine := self._engines.get(index):
            try:
                engine.new_game()
                return engine
            except EngineFailure:
                self._engines.pop(index).close()
        side = self._setup.sides[index]
        engine = self._engines[index] = EngineClient(engine_command(side.engine), side.options)
        engine.new_game()
        return engine

    def close(self) -> None:
        if self._study:
            self._study.close()
        while self._engines:
            self._engines.popitem()[1].close()


def _study_for(side: Side, limits: Limits) -> Study | None:
    if not side.growth or not side.growth.share:
        return None
    timed = limits.clock or limits.movetime
    measure = Measure.MOVETIME if timed else Measure.NODES if limits.nodes else Measure.DEPTH
    analyst = Analyst(side.engine, side.options, measure, limits.watchdog)
    return Study(analyst, round(side.growth.size * usual_effort(limits)), side.growth.share)
