"""Extend a book by analysis, within a budget. Each result is stored as it comes."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.depth_search import depth_table
from uci_proxy.analysis.engine_pool import ask, open_engine_pool, results
from uci_proxy.analysis.frontier import Focus, Target, targets
from uci_proxy.book.learn.update import updating
from uci_proxy.book.storage.store import Book
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.search import Analysis
from uci_proxy.workers.pool import Pool

_PLAN_SHARE = 0.1
"""One plan adds this much to the analysed positions, since a walk costs in proportion to them."""


class Budget(NamedTuple):
    seconds: float = math.inf
    effort: float = math.inf
    positions: float = math.inf


@dataclass
class Growing:
    engine: str = ""
    positions: int = 0
    effort: int = 0
    seconds: float = 0.0
    interrupted: bool = False
    is_complete: bool = False
    """No position wants analysis, whatever the budget."""


def _checked(analyst: Analyst) -> tuple[str, int, int]:
    analyst.check()
    return analyst.name, analyst.node_worth, analyst.most_lines


def _work(analyst: Analyst, target: Target) -> tuple[Analysis | DepthTable, int]:
    line, effort, lines, depth = target
    if depth:
        return depth_table(analyst, line, depth, lines), effort
    return analyst.analyse(line, effort, lines), effort


def grow(
    book: Book,
    make_analyst: Callable[[], Analyst],
    focus: Focus,
    budget: Budget,
    pool: Pool,
    progress: Callable[[Growing], None] = lambda _: None,
) -> Growing:
    """Ctrl-C returns early. The book itself says what is done, so another call goes on."""
    growing, started = Growing(), time.monotonic()
    try:
        with open_engine_pool(pool, make_analyst) as workers:
            growing.engine, node_worth, lines = ask(workers, _checked)
            focus = focus._replace(effort=node_worth * focus.effort, most_lines=lines)
            budget = budget._replace(effort=node_worth * budget.effort)
            progress(growing)
            while growing.seconds < budget.seconds:
                plan = _affordable(book, focus, budget, growing, workers.slots)
                if not plan:
                    break
                for result in results(workers, (partial(_work, target=t) for t in plan)):
                    if result:
                        _store(book, result[0])
                        growing.positions += 1
                        growing.effort += result[1]
                    growing.seconds = time.monotonic() - started
                    progress(growing)
                    if growing.seconds >= budget.seconds:
                        break
    except KeyboardInterrupt:
        growing.interrupted = True
    return growing


def _store(book: Book, found: Analysis | DepthTable) -> None:
    with updating(book) as update:
        if isinstance(found, DepthTable):
            update.add_depths(found)
        else:
            update.add_analysis(found)


def _affordable(
    book: Book, focus: Focus, budget: Budget, done: Growing, slots: int
) -> list[Target]:
    known = book.count("depths" if focus.table_depth else "analysis")
    size = max(2 * slots, round(_PLAN_SHARE * known), 1)
    left, plan = budget.effort - done.effort, list[Target]()
    if left < focus.effort or done.positions >= budget.positions:
        return plan
    wanted = targets(book, focus, size)
    done.is_complete = not wanted
    for target in wanted:
        if target.effort <= left and done.positions + len(plan) < budget.positions:
            plan.append(target)
            left -= target.effort
    return plan
