"""Run analyses on workers, each of which keeps one engine."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TypeVar

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.workers.interface import Files, Workers
from uci_proxy.workers.pool import Pool

_POLL_SECONDS = 0.2
Found = TypeVar("Found")


class _Runner:
    def __init__(self, make_analyst: Callable[[], Analyst]) -> None:
        self._analyst = make_analyst()

    def run(self, task: Callable[[Analyst], Found], _files: Files) -> Found:
        return self._analyst.engine.with_retry(partial(task, self._analyst))

    def close(self) -> None:
        self._analyst.close()


def open_engine_pool(
    pool: Pool, make_analyst: Callable[[], Analyst]
) -> contextlib.AbstractContextManager[Workers]:
    return contextlib.closing(pool.open(partial(_Runner, make_analyst), {}))


def ask(workers: Workers, task: Callable[[Analyst], Found]) -> Found:
    [answer] = (found for found in results(workers, [task]) if found is not None)
    return answer


def results(
    workers: Workers, tasks: Iterable[Callable[[Analyst], Found]]
) -> Iterator[Found | None]:
    """In any order, with None now and then, so that the caller can watch the clock."""
    waiting, running = iter(tasks), 0
    while True:
        for task in islice(waiting, max(0, max(2 * workers.slots, 1) - running)):
            workers.submit(task)
            running += 1
        if not running:
            return
        found = workers.result(_POLL_SECONDS)
        running -= found is not None
        yield found
