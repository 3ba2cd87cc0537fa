"""Extend a book by analysis, within a budget. Each result is stored as it comes."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.frontier import Target, targets
from uci_proxy.book.analyses import count_analyses
from uci_proxy.book.learning import add_analysis
from uci_proxy.book.policy import Policy
from uci_proxy.book.store import Book
from uci_proxy.engine.client import EngineFailure
from uci_proxy.game.analysis import Analysis
from uci_proxy.game.line import Line
from uci_proxy.workers.interface import Files, Workers
from uci_proxy.workers.pool import Pool

_POLL_SECONDS = 0.2
_PLAN_SHARE = 0.1
"""One plan adds this much to the analysed positions, since a walk costs in proportion to them."""


class Budget(NamedTuple):
    seconds: float = math.inf
    effort: float = math.inf
    positions: float = math.inf


class Assignment(NamedTuple):
    make_analyst: Callable[[], Analyst]
    effort: int
    """Of a position's first analysis."""
    policy: Policy = Policy()
    root: Line | None = None


@dataclass
class Growing:
    positions: int = 0
    effort: int = 0
    seconds: float = 0.0
    interrupted: bool = False
    is_complete: bool = False
    """No position wants analysis, whatever the budget."""


class _Desk:
    def __init__(self, make_analyst: Callable[[], Analyst]) -> None:
        self._analyst = make_analyst()

    def run(self, task: Target, _files: Files) -> Analysis:
        try:
            return self._analyst.analyse(*task)
        except EngineFailure:
            # One crash must not end a night's work; a fresh engine gets one more try.
            return self._analyst.analyse(*task)

    def close(self) -> None:
        self._analyst.close()


def grow(
    book: Book,
    assignment: Assignment,
    budget: Budget,
    pool: Pool,
    progress: Callable[[Growing], None] = lambda _: None,
) -> Growing:
    """Ctrl-C returns early. The book itself says what is done, so another call goes on."""
    growing, started = Growing(), time.monotonic()
    try:
        with contextlib.closing(pool.open(partial(_Desk, assignment.make_analyst), {})) as workers:
            while growing.seconds < budget.seconds:
                plan = _affordable(book, assignment, budget, growing, workers.slots)
                if not plan:
                    break
                for analysis in _results(workers, plan):
                    if analysis:
                        with book.transaction():
                            add_analysis(book, analysis)
                        growing.positions += 1
                        growing.effort += analysis.effort
                    growing.seconds = time.monotonic() - started
                    progress(growing)
                    if growing.seconds >= budget.seconds:
                        break
    except KeyboardInterrupt:
        growing.interrupted = True
    return growing


def _affordable(
    book: Book, assignment: Assignment, budget: Budget, done: Growing, slots: int
) -> deque[Target]:
    size = max(2 * slots, round(_PLAN_SHARE * count_analyses(book)), 1)
    left, plan = budget.effort - done.effort, deque[Target]()
    if left < assignment.effort or done.positions >= budget.positions:
        return plan
    wanted = targets(book, assignment.root, assignment.policy, assignment.effort, size)
    done.is_complete = not wanted
    for target in wanted:
        if target.effort <= left and done.positions + len(plan) < budget.positions:
            plan.append(target)
            left -= target.effort
    return plan


def _results(workers: Workers, plan: deque[Target]) -> Iterator[Analysis | None]:
    """None now and then, so that the caller can watch the clock."""
    running = 0
    while plan or running:
        while plan and running < 2 * workers.slots:
            workers.submit(plan.popleft())
            running += 1
        analysis = workers.result(_POLL_SECONDS)
        running -= analysis is not None
        yield analysis
