"""Workers in processes on this machine."""

import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from uci_proxy.errors import UserError
from uci_proxy.workers.interface import Files, MakeRunner, Runner

_REBUILDS = 3
_KEEP_DYING = (
    "worker processes keep dying. Lower --concurrency; "
    "in a script, start them under 'if __name__ == \"__main__\":'."
)
_runner: Runner
_files: Files


def _start_worker(make_runner: MakeRunner, files: Files, lifeline: Any, inherited: Any) -> None:
    global _runner, _files
    if inherited:
        inherited.close()
    _runner, _files = make_runner(), files
    # Ctrl-C is the coordinator's business.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=[lifeline], daemon=True).start()


def _exit_with(lifeline: Any) -> None:
    """The pipe closes when the coordinator is done or killed; our engines then die with us."""
    wait([lifeline])
    os._exit(0)


def _run(task: Any) -> Any:
    return _runner.run(task, _files)


class LocalWorkers:
    def __init__(
        self, make_runner: MakeRunner, files: Files, slots: int, may_fork: bool = False
    ) -> None:
        """Only a caller with no database or engine open may fork, which saves the imports."""
        self._forks = may_fork and sys.platform == "linux" and threading.active_count() == 1
        self.slots = slots
        self._their_end, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._job = (make_runner, files, self._their_end)
        self._done: queue.SimpleQueue[tuple[Any, Future[Any]]] = queue.SimpleQueue()
        self._rebuilds = 0
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor:
        forks, self._forks = self._forks, False
        context = multiprocessing.get_context("fork" if forks else "spawn")
        arguments = (*self._job, self._lifeline if forks else None)
        return ProcessPoolExecutor(self.slots, context, _start_worker, arguments)

    def submit(self, task: Any) -> None:
        try:
            future = self._pool.submit(_run, task)
        except BrokenProcessPool as error:
            self._rebuilds += 1
            if self._rebuilds > _REBUILDS:
                raise UserError(_KEEP_DYING) from error
            self._pool.shutdown()
            self._pool = self._new_pool()
            future = self._pool.submit(_run, task)
        future.add_done_callback(lambda done: self._done.put((task, done)))

    def result(self, timeout: float) -> Any | None:
        try:
            task, future = self._done.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(future.exception(), BrokenProcessPool):
            self.submit(task)
            return None
        self._rebuilds = 0
        return future.result()

    def refresh(self, name: str, copy: Callable[[Path], None]) -> None:
        """They read the file itself."""

    def close(self) -> None:
        self._lifeline.close()
        self._pool.shutdown()
        self._their_end.close()
