"""Extend a book by analysis, within a budget. Each result is stored as it comes."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.depth_search import depth_table
from uci_proxy.analysis.engine_pool import ask, open_engine_pool, results
from uci_proxy.analysis.frontier import Focus, Target, targets
from uci_proxy.analysis.kept_moves import Doubt, analyse_moves
from uci_proxy.analysis.priority import first_size
from uci_proxy.book.learn.preparation import back_up_steps
from uci_proxy.book.learn.update import catch_up, prepare_for_all, take_steps, updating
from uci_proxy.book.storage.cloud_answers import CloudAnswer, answers_at
from uci_proxy.book.storage.games import latest_games
from uci_proxy.book.storage.store import Book
from uci_proxy.cloud.services import CHESSDB
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.keys import position_key
from uci_proxy.game.line import Line
from uci_proxy.game.search import Analysis
from uci_proxy.workers.interface import Workers
from uci_proxy.workers.pool import Pool

_PLAN_SHARE = 0.1
"""One plan adds this much to the analysed positions, since a walk costs in proportion to them."""
_PLANNING_SHARE = 0.15
"""Of the time of its searches, which may be small, goes to making a plan."""
_FOLLOWED_GAMES = 20
_ANALYSES_A_GAME = 4
_IDLE_SECONDS = 1.0
_PREPARING_SHARE = 0.05
"""Of the time, at most, goes to valuing the moves anew against each opponent."""
AskCloud = Callable[[Line], CloudAnswer | None]


class Budget(NamedTuple):
    seconds: float = math.inf
    nodes: float = math.inf
    positions: float = math.inf
    follows: bool = False
    """New games come first, and it waits for them when nothing is left."""


@dataclass
class Growing:
    engine: str = ""
    positions: int = 0
    answers: int = 0
    """Positions that the cloud knew."""
    nodes: int = 0
    seconds: float = 0.0
    interrupted: bool = False
    is_complete: bool = False
    """No position wants analysis, whatever the budget."""
    size: int = 0
    """Of a first analysis."""
    doubts: dict[tuple[str, ...], Doubt] = field(default_factory=dict)
    """By their lines."""


class _Found(NamedTuple):
    search: Analysis | DepthTable
    nodes: int
    doubts: list[Doubt]


def _checked(analyst: Analyst) -> tuple[str, int, int]:
    analyst.check()
    return analyst.name, analyst.node_worth, analyst.most_lines


def _work(analyst: Analyst, target: Target, keeps_moves: bool) -> _Found:
    line, nodes, lines, depth, moves = target
    if depth:
        return _Found(depth_table(analyst, line, depth, lines), nodes, [])
    if moves:
        analysis, doubts = analyse_moves(analyst, line, moves, nodes)
        return _Found(analysis, nodes, doubts)
    analysis = analyst.analyse(line, nodes, lines)
    if keeps_moves:
        # Its best line might lead back into the repertoire, and add a move there.
        analysis = analysis._replace(search=analysis.search._replace(sequel=""))
    return _Found(analysis, nodes, [])


def grow(
    book: Book,
    make_analyst: Callable[[], Analyst],
    aim: Callable[[], Focus],
    budget: Budget,
    pool: Pool,
    progress: Callable[[Growing], None] = lambda _: None,
    ask_cloud: AskCloud = lambda _: None,
) -> Growing:
    """Ctrl-C returns early. The book itself says what is done, so another call goes on.

    `aim` is asked again after new games, which may change the clock and the opponents.
    """
    growing = Growing()
    grower = _Grower(book, aim, budget, growing, partial(progress, growing), ask_cloud)
    try:
        with open_engine_pool(pool, make_analyst) as workers:
            grower.run(workers)
    except KeyboardInterrupt:
        growing.interrupted = True
    growing.seconds = grower.seconds
    catch_up(book)
    prepare_for_all(book, grower.named)
    return growing


class _Grower:
    def __init__(
        self,
        book: Book,
        aim: Callable[[], Focus],
        budget: Budget,
        done: Growing,
        progress: Callable[[], None],
        ask_cloud: AskCloud,
    ) -> None:
        self._book, self._aim, self._budget, self._ask_cloud = book, aim, budget, ask_cloud
        self._done, self._progress, self._started = done, progress, time.monotonic()
        self._focus, self._asked, self._asked_nodes, self._next_preparing = aim(), 0, 0, 0.0
        self._node_worth = self._lines = 1
        self._planning = self._last_plan = 0.0
        self._followed: set[tuple[str, str]] = set()

    def run(self, workers: Workers) -> None:
        self._done.engine, self._node_worth, self._lines = ask(workers, _checked)
        self._budget = self._budget._replace(nodes=self._node_worth * self._budget.nodes)
        self._take_aim()
        self._revalue()
        self._started = time.monotonic()
        while self._has_time() and self._can_afford(self._focus.nodes):
            asked, plan = self._asked, self._plan(workers.slots)
            work = partial(_work, keeps_moves=self._focus.keeps_moves)
            for found in results(workers, (partial(work, target=own) for own in plan)):
                if found:
                    self._store(found)
                if not self._has_time():
                    return
            if not self._can_afford(self._focus.nodes):
                return
            if self._asked > asked:
                self._revalue()
            elif self._budget.follows:
                time.sleep(_IDLE_SECONDS)
            else:
                return

    def _take_aim(self) -> None:
        focus, engine = self._aim(), self._done.engine
        nodes = self._node_worth * focus.nodes or first_size(focus.context, engine)
        self._focus = focus._replace(nodes=nodes, engine=engine, most_lines=self._lines)
        self._done.size = nodes

    def _revalue(self) -> None:
        catch_up(self._book)
        if (started := time.monotonic()) >= self._next_preparing:
            for opponent in self.named:
                take_steps(self._book, back_up_steps(self._book, opponent))
            self._next_preparing = started + (time.monotonic() - started) / _PREPARING_SHARE

    @property
    def named(self) -> list[int]:
        """The opponents that have values of their own."""
        return [own.id for own in self._focus.opponents if own.id]

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def _has_time(self) -> bool:
        self._done.seconds = self.seconds
        self._progress()
        return self._done.seconds < self._budget.seconds

    def _can_afford(self, nodes: int) -> bool:
        budget = self._budget
        return self._asked < budget.positions and self._asked_nodes + nodes <= budget.nodes

    def _plan(self, slots: int) -> Iterator[Target]:
        for target in self._wanted(slots):
            if not self._has_time():
                return
            if self._can_afford(target.nodes):
                self._asked += 1
                if not self._is_in_cloud(target):
                    self._asked_nodes += target.nodes
                    yield target

    def _is_in_cloud(self, target: Target) -> bool:
        """If so, the book has the answer now."""
        line, is_plain = target.line, not (target.depth or target.moves or target.line.chess960)
        if not is_plain or CHESSDB.name in answers_at(self._book, position_key(line.board())):
            return False
        if not (answer := self._ask_cloud(line)):
            return False
        with updating(self._book) as update:
            update.add_answer(answer)
        self._done.answers += bool(answer.searches)
        return bool(answer.searches)

    def _wanted(self, slots: int) -> Iterator[Target]:
        yield from self._new_games_before([])
        focus = self._focus
        known = self._book.count("depths" if focus.table_depth else "analysis")
        # Against known opponents, most of the book lies off the way.
        known = min(known, self._asked) if focus.opponents[0].id else known
        started, pace = time.monotonic(), self._asked / max(self.seconds - self._planning, 1e-3)
        least = min(self._asked, round(pace * self._last_plan / _PLANNING_SHARE))
        wanted = targets(self._book, focus, max(2 * slots, round(_PLAN_SHARE * known), least, 1))
        self._last_plan = time.monotonic() - started
        self._planning += self._last_plan
        self._done.is_complete = not wanted
        yield from self._new_games_before(wanted)

    def _new_games_before(self, waiting: list[Target]) -> Iterator[Target]:
        while waiting := self._after_new_games() + waiting:
            yield waiting.pop(0)

    def _after_new_games(self) -> list[Target]:
        """A game is new again once its result is known."""
        if not self._budget.follows:
            return []
        latest = {(g.uid, g.verdict.outcome): g for g in latest_games(self._book, _FOLLOWED_GAMES)}
        new = [record for key, record in latest.items() if key not in self._followed]
        self._followed = set(latest)
        if not new:
            return []
        # They may bring another opponent, whose games the old aim would pass over.
        self._take_aim()
        return targets(self._book, self._focus, _ANALYSES_A_GAME * len(new), new)

    def _store(self, found: _Found) -> None:
        with updating(self._book, backs_up=False) as update:
            if isinstance(found.search, DepthTable):
                update.add_depths(found.search)
            else:
                update.add_analysis(found.search)
        self._done.positions += 1
        self._done.nodes += found.nodes
        self._done.doubts |= {doubt.line.moves: doubt for doubt in found.doubts}
