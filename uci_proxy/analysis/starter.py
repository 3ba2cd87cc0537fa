"""Make a book for any opponent: analyse where games go, and let theory vouch where it agrees."""

import contextlib
import math
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.engine_pool import open_engine_pool
from uci_proxy.analysis.frontier import USUAL_TABLE_DEPTH, Focus
from uci_proxy.analysis.grow import Budget, grow
from uci_proxy.analysis.rare_lines import RareLines
from uci_proxy.book.learn.current import open_for_learning
from uci_proxy.book.learn.update import updating
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.imports import BorrowedRow, borrow_all, put_all_searches, weighted
from uci_proxy.book.storage.polyglot_file import all_theory
from uci_proxy.book.storage.snapshot import beside, snapshot
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools.editing import check_target
from uci_proxy.game.search import Search
from uci_proxy.uci.effort import depth_at_effort
from uci_proxy.workers.pool import Pool

_TABLES_A_POSITION = 0.025
_RARE_SIZE = 0.4
"""Of a first analysis. By default that still stands in for a search at 10+0.1."""
_NEAR_BEST_CP = 10
_ANALYSED = 8, 0.05
_UNANALYSED = 20, 0.5
"""The games, and the share of the main move's, from which theory vouches for a move."""

Progress = Callable[[str, int, int], None]


class Recipe(NamedTuple):
    make_analyst: Callable[[], Analyst]
    positions: int
    rare_positions: int
    nodes: int


def make_starter(out: Path, recipe: Recipe, pool: Pool, progress: Progress) -> None:
    """The work lies beside `out` until it is whole, so the same call goes on."""
    check_target(out)
    depth = min(depth_at_effort(recipe.nodes), USUAL_TABLE_DEPTH)
    traps = Focus(recipe.nodes, table_depth=depth, is_only_traps=True)
    tables = math.ceil(_TABLES_A_POSITION * recipe.positions)
    searches = beside(out, "searches")
    with open_for_learning(beside(out, "growing"), create=True) as book:
        for title, table, focus, count in (
            ("Analysing", "analysis", Focus(recipe.nodes), recipe.positions),
            ("Finding traps", "depths", traps, tables),
        ):
            _fill(book, table, count, focus, recipe, pool, partial(progress, title))
        with updating(book) as update:
            borrow_all(book, "theory", sorted(_vouched(book)))
            update.rebuild()
        if not book.count("imported_searches"):
            _add_rare_lines(book, searches, recipe, pool, partial(progress, "Adding rare lines"))
        snapshot(book, out)
    book.path.unlink()
    searches.unlink()


def _add_rare_lines(
    book: Book, searches: Path, recipe: Recipe, pool: Pool, progress: Callable[[int, int], None]
) -> None:
    count = recipe.rare_positions
    with (
        contextlib.closing(sqlite3.connect(searches)) as kept,
        open_engine_pool(pool, recipe.make_analyst) as workers,
    ):
        lines = RareLines(book, kept, round(_RARE_SIZE * recipe.nodes))
        lines.search(workers, count, lambda done: progress(done, count))
    with updating(book) as update:
        put_all_searches(book, "rare lines", lines.rows())
        update.rebuild()


def _fill(
    book: Book,
    table: str,
    count: int,
    focus: Focus,
    recipe: Recipe,
    pool: Pool,
    progress: Callable[[int, int], None],
) -> None:
    """About that many: an analysis adds two positions, one, or none where it replaces another."""
    while (missing := count - book.count(table)) > count // 100:
        budget = Budget(positions=missing)
        done = grow(
            *(book, recipe.make_analyst, focus, budget, pool),
            lambda _: progress(book.count(table), count),
        )
        if done.interrupted:
            raise KeyboardInterrupt
        if done.is_complete:
            return


def _vouched(book: Book) -> Iterator[BorrowedRow]:
    for position, games in all_theory():
        for move in _sound_moves(games, analysis_at(book, position)):
            yield weighted(position, move, round(games[move] / max(games.values()), 2))


def _sound_moves(games: Mapping[str, int], analysis: Search | None) -> list[str]:
    """These are played in place of a search of any size."""
    least_games, least_share = _ANALYSED if analysis else _UNANALYSED
    common = [m for m in games if games[m] >= max(least_games, least_share * max(games.values()))]
    if not analysis:
        return common
    bar = max(analysis.scores.values()) - _NEAR_BEST_CP
    return [move for move in common if analysis.scores.get(move, -math.inf) >= bar]
