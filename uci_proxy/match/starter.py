"""Make a book from an engine's own analysis and play.

Each game follows analysed moves, chosen at random among the nearly best, and has one more
position analysed where they run out. Quick searches then play it to its end. So a move's
frequency reflects the analysis, and its counts are real results.
"""

import math
import random
import re
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import chess

from uci_proxy.book import imports
from uci_proxy.book.store import Book
from uci_proxy.engine.client import EngineClient
from uci_proxy.game.keys import position_key
from uci_proxy.game.line import Line
from uci_proxy.game.packed import UNCOUNTED, pack_line
from uci_proxy.game.result import Result
from uci_proxy.game.verdicts import by_rules
from uci_proxy.uci.lines import final_evaluation, position_line

_PLIES = 20
_LINES = 4
_WORST_CP = 35
_TEMPERATURE_CP = 16
_STRANGER_SHARE = 0.3
"""Games in which one side plays by quick search from the start, to meet moves off the book."""
_RESIGN_CP = 500
_LAST_PLY = 240
_SEARCH_SECONDS = 600
_VARIATION = re.compile(r" multipv (\d+) score (cp|mate) (-?\d+) (?!\w+bound).*\bpv (\S+)")


@dataclass(frozen=True)
class Recipe:
    games: int
    analysis_nodes: int
    play_nodes: int
    seed: int


class _Maker:
    def __init__(self, command: list[str], recipe: Recipe) -> None:
        self.command, self.recipe = command, recipe
        self.games: list[imports.OpeningRow] = []
        self._weights: dict[int, dict[str, float]] = {}
        self._unplayed = iter(range(recipe.games))

    def work(self, progress: Callable[[], None]) -> None:
        with (
            EngineClient(self.command, {"MultiPV": str(_LINES)}) as analyst,
            EngineClient(self.command, {}) as player,
        ):
            while (number := next(self._unplayed, None)) is not None:
                player.new_game()
                self._play(analyst, player, random.Random(f"{self.recipe.seed}/{number}"))
                progress()

    def cancel(self) -> None:
        self._unplayed = iter(range(0))

    def _play(self, analyst: EngineClient, player: EngineClient, rng: random.Random) -> None:
        board, line = chess.Board(), Line()
        stranger = rng.choice(chess.COLORS) if rng.random() < _STRANGER_SHARE else None
        analysed_plies: list[int] = []
        in_book, lost_plies, result = True, 0, None
        while result is None:
            if in_book and board.turn != stranger and board.ply() < _PLIES:
                key = position_key(board)
                in_book = key in self._weights
                if not in_book:
                    self._weights[key] = self._analyse(analyst, line)
                weights = self._weights[key]
                # A move's only game so far must be the best move's.
                drawn = rng.choices(list(weights), list(weights.values()))[0]
                move = drawn if in_book else next(iter(weights))
                analysed_plies.append(board.ply())
            else:
                nodes = round(self.recipe.play_nodes * rng.uniform(0.5, 1.5))
                reply = player.search(
                    position_line(None, line.moves), f"go nodes {nodes}", _SEARCH_SECONDS
                )
                move, cp = reply.move, final_evaluation(reply.infos).cp
                lost_plies = lost_plies + 1 if cp is not None and abs(cp) >= _RESIGN_CP else 0
                if cp is not None and lost_plies >= 4:
                    result = Result.won_by(board.turn == (cp > 0))
            line = line.then(board.push_uci(move).uci())
            if verdict := by_rules(board):
                result = verdict.result
            elif board.ply() >= _LAST_PLY:
                result = result or Result.DRAW
        self.games.append(opening_row(line, result, analysed_plies))

    def _analyse(self, analyst: EngineClient, line: Line) -> dict[str, float]:
        """The nearly best moves with their weights, best first."""
        # Most games pass through the first few positions, so those earn longer searches.
        nodes = self.recipe.analysis_nodes * max(1, 16 >> len(line.moves))
        reply = analyst.search(
            position_line(None, line.moves), f"go nodes {nodes}", _SEARCH_SECONDS
        )
        latest = {
            int(found[1]): (found[4], int(found[3]) * (1 if found[2] == "cp" else 10_000))
            for found in map(_VARIATION.search, reply.infos)
            if found
        }
        scores = dict(latest.values()) or {reply.move: 0}
        best = max(scores.values())
        return {
            move: math.exp((scores[move] - best) / _TEMPERATURE_CP)
            for move in sorted(scores, key=scores.__getitem__, reverse=True)
            if best - scores[move] <= _WORST_CP
        }


def play_starter_games(
    command: list[str], recipe: Recipe, concurrency: int, progress: Callable[[], None]
) -> list[imports.OpeningRow]:
    maker = _Maker(command, recipe)
    with ThreadPoolExecutor(concurrency) as pool:
        try:
            for worker in [pool.submit(maker.work, progress) for _ in range(concurrency)]:
                worker.result()
        finally:
            maker.cancel()
    return maker.games


def opening_row(line: Line, result: Result, counted: list[int]) -> imports.OpeningRow:
    codes = pack_line(line.cut(counted[-1] + 1))
    codes = [code if ply in counted else code | UNCOUNTED for ply, code in enumerate(codes)]
    moves = struct.pack(f"<{len(codes)}H", *codes)
    return random.getrandbits(63), result.half_points(chess.WHITE), moves, None


def store_starter_games(book: Book, games: list[imports.OpeningRow]) -> int:
    """Returns the number of moves in the book."""
    imports.add_opening_rows(book, games)
    imports.recount(book, None, 1)
    return imports.count_book_moves(book)
