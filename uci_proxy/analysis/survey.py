"""Values by depth for many positions: cached, in parallel, and so resumable."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import chess

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.depth_search import depth_table
from uci_proxy.analysis.engine_pool import ask, open_engine_pool, results
from uci_proxy.book.storage.depth_cache import DepthCache
from uci_proxy.errors import UserError
from uci_proxy.folders import depth_cache
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.line import Line
from uci_proxy.workers.pool import Pool


def without_history(board: chess.Board) -> Line:
    """So that a position has the same values, however a game came there."""
    return Line(
        f"{board.epd(shredder=board.chess960)} {board.halfmove_clock} 1", (), board.chess960
    )


def _table(analyst: Analyst, line: Line, depth: int, engine: str) -> DepthTable:
    if analyst.identity != engine:
        raise UserError("the workers have different engines. Install the same build everywhere.")
    return depth_table(analyst, line, depth)


def _identity(analyst: Analyst) -> tuple[str, str]:
    return analyst.name, analyst.identity


class Survey(NamedTuple):
    make_analyst: Callable[[], Analyst]
    depth: int
    pool: Pool
    progress: Callable[[int, int], None] = lambda done, total: None
    """Counts only the positions that were not cached."""
    announce: Callable[[str], None] = lambda engine: None

    def tables(self, positions: Iterable[Line]) -> Iterator[DepthTable]:
        """One for each different position, in any order. They come from `without_history`."""
        with (
            DepthCache(depth_cache()) as cache,
            open_engine_pool(self.pool, self.make_analyst) as engines,
        ):
            name, engine = ask(engines, _identity)
            self.announce(name)
            missing = []
            for line in dict.fromkeys(positions):
                if table := cache.get(engine, line, self.depth):
                    yield table
                else:
                    missing.append(line)
            tasks = (partial(_table, line=n, depth=self.depth, engine=engine) for n in missing)
            done = 0
            for table in results(engines, tasks):
                if table:
                    cache.put(engine, table)
                    done += 1
                    yield table
                self.progress(done, len(missing))
