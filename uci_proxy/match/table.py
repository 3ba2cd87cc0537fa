"""A worker's part of a match: it keeps the engines, and plays the rounds that it is handed."""

import contextlib
import random
from typing import NamedTuple

from uci_proxy.book.store import Book
from uci_proxy.engine.client import EngineClient, EngineFailure
from uci_proxy.engine.command import engine_command
from uci_proxy.match.game import Played, Seat, play_game
from uci_proxy.match.setup import Setup
from uci_proxy.uci.lines import host_text
from uci_proxy.workers.interface import Files


class Game(NamedTuple):
    white: int
    black: int
    """Indexes into the setup's sides."""
    engines: tuple[str, str]
    played: Played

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

    def run(self, task: int, files: Files) -> Round:
        """The same round number gives the same random choices, on any worker."""
        rng = random.Random(f"{self._seed}/{task}")
        with contextlib.ExitStack() as stack:
            books = {name: stack.enter_context(Book.read(path)) for name, path in files.items()}
            games = [self._play(sides, books, rng) for sides in self._setup.games_in(task)]
        return Round(task, tuple(games))

    def _play(self, indexes: tuple[int, int], books: dict[str, Book], rng: random.Random) -> Game:
        setup = self._setup
        white, black = (
            Seat(self._fresh_engine(index), books.get(side.book or ""), side.policy)
            for index, side in ((index, setup.sides[index]) for index in indexes)
        )
        played = play_game((white, black), setup.limits, setup.adjudication, rng)
        game = Game(*indexes, (host_text(white.engine.name), host_text(black.engine.name)), played)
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
        while self._engines:
            self._engines.popitem()[1].close()
