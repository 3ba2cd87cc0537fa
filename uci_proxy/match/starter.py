"""Make a book for any opponent: grow and train an empty one, then keep what is general.

The analyses stay. The games turn into imported ones, so that they give each move a record
without passing for the user's own, and no value rests on one sparring partner's mistakes.
"""

import random
import struct
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import chess

from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.analysis.frontier import USUAL_TABLE_DEPTH, Focus
from uci_proxy.analysis.grow import Budget, grow
from uci_proxy.book.ingest.openings import recount
from uci_proxy.book.learn.update import Update
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.analyses import all_analyses
from uci_proxy.book.storage.games import all_games
from uci_proxy.book.storage.imports import OpeningRow, add_opening_rows
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools.editing import check_target, editing
from uci_proxy.engine.spec import Engine
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.packed import UNCOUNTED, pack_line
from uci_proxy.game.result import Result
from uci_proxy.match.coordinator import Logistics
from uci_proxy.match.lineup import NO_BOOK, Conditions, Opponent, training_lineup
from uci_proxy.match.setup import Adjudication, Growth, Limits, Streak
from uci_proxy.match.train import train
from uci_proxy.uci.effort import depth_at_effort
from uci_proxy.workers.pool import Pool

_BROAD = Policy(depth=24, tolerance=0.08, frequency=0)
_PLAY = Limits(nodes=1500, jitter=0.95)
"""Searches of very different sizes make the sparring partner play like many engines."""
_ADJUDICATION = Adjudication(resign=Streak(500, 2), max_moves=120)
_GROWN_SHARE = 0.5
_TABLES_A_GAME = 0.2
_SEARCHES_A_GAME = 110
_LEAST_GAMES = 2

Progress = Callable[[str, int, int], None]


class Recipe(NamedTuple):
    engine: Engine
    games: int
    """Also about the number of analyses."""
    nodes: int


def make_starter(out: Path, recipe: Recipe, pool: Pool, progress: Progress) -> None:
    check_target(out)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "trained.sqlite")
        focus, count = Focus(recipe.nodes, _BROAD), round(_GROWN_SHARE * recipe.games)
        _grow(path, recipe, focus, count, pool, partial(progress, "Analysing"))
        _train(path, recipe, pool, progress)
        with Book.read(path) as trained, editing(out) as update:
            _distil(trained, update)
    find_traps(out, recipe, pool, progress)


def find_traps(path: Path, recipe: Recipe, pool: Pool, progress: Progress) -> None:
    depth = min(depth_at_effort(recipe.nodes), USUAL_TABLE_DEPTH)
    focus = Focus(recipe.nodes, _BROAD, table_depth=depth, is_only_traps=True)
    count = round(_TABLES_A_GAME * recipe.games)
    _grow(path, recipe, focus, count, pool, partial(progress, "Finding traps"))


def _grow(
    path: Path,
    recipe: Recipe,
    focus: Focus,
    count: int,
    pool: Pool,
    progress: Callable[[int, int], None],
) -> None:
    analyst = partial(Analyst, recipe.engine, Measure.NODES, _PLAY.watchdog)
    with Book.write(path, create=True) as book:
        budget = Budget(positions=count)
        done = grow(book, analyst, focus, budget, pool, lambda now: progress(now.positions, count))
    if done.interrupted:
        raise KeyboardInterrupt


def _train(path: Path, recipe: Recipe, pool: Pool, progress: Progress) -> None:
    size = recipe.nodes / _PLAY.nodes
    growth = Growth((1 - _GROWN_SHARE) * size / _SEARCHES_A_GAME, size)
    conditions = Conditions(_PLAY, _ADJUDICATION, recipe.engine, opponents=[Opponent(NO_BOOK)])
    setup, books = training_lineup(_BROAD, growth, conditions)
    logistics = Logistics(pool, path.with_suffix(".jsonl"))
    done = train(
        *(path, setup, books, recipe.games, logistics),
        lambda now: progress("Playing", now.scoreboard.games, recipe.games),
    )
    if done.interrupted:
        raise KeyboardInterrupt


def _distil(trained: Book, update: Update) -> None:
    analyses = dict(all_analyses(trained))
    rows = []
    for record in all_games(trained):
        board, counted = chess.Board(), []
        for ply, move in enumerate(map(chess.Move.from_uci, record.line.moves[: _BROAD.depth])):
            analysis = analyses.get(position_key(board))
            if analysis and move_key(board, move) in analysis.search.scores:
                counted.append(ply)
            board.push(move)
        if counted:
            rows.append(opening_row(record.line, record.verdict.result, counted))
    add_opening_rows(update.book, rows)
    recount(update.book, None, _LEAST_GAMES)
    for analysis in analyses.values():
        update.add_analysis(analysis)


def opening_row(line: Line, result: Result, counted: list[int]) -> OpeningRow:
    codes = pack_line(line.cut(counted[-1] + 1))
    codes = [code if ply in counted else code | UNCOUNTED for ply, code in enumerate(codes)]
    moves = struct.pack(f"<{len(codes)}H", *codes)
    return random.getrandbits(63), result.half_points(chess.WHITE), moves, None, None, None
