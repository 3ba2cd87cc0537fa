"""A clock that stands still while this process does, after Ctrl-Z or on a sleeping machine."""

import threading
import time

TICK_SECONDS = 0.05
_PAUSE_SECONDS = 0.25


class AwakeClock:
    """Someone must read it every `TICK_SECONDS`; a far longer gap is then a pause."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._read_at, self._paused = time.perf_counter(), 0.0

    def now(self) -> float:
        with self._lock:
            before, self._read_at = self._read_at, time.perf_counter()
            if self._read_at - before > _PAUSE_SECONDS:
                self._paused += self._read_at - before
            return self._read_at - self._paused
