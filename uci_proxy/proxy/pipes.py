"""Lines to and from a pipe, without ever blocking the session."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

from uci_proxy.limits import LINE_BYTES
from uci_proxy.uci.lines import decode_line, encode_line

_BACKLOG_LINES = 10_000
_STUCK_SECONDS = 1.0


def read_lines(descriptor: int, on_overlong: Callable[[], None]) -> Iterator[list[str]]:
    """The whole lines of each read, until the pipe closes. An overlong line is dropped."""
    rest, is_dropping = b"", False
    while True:
        try:
            data = os.read(descriptor, 1 << 16)
        except OSError:
            data = b""
        if not data:
            break
        if is_dropping or len(rest) + len(data.partition(b"\n")[0]) > LINE_BYTES:
            if not is_dropping:
                on_overlong()
            _, newline, data = data.partition(b"\n")
            rest, is_dropping = b"", not newline
        whole, newline, rest = (rest + data).rpartition(b"\n")
        if newline:
            yield [decode_line(line) for line in whole.split(b"\n")]
    if rest:
        yield [decode_line(rest)]


class Outbox:
    """Lines are put in under the session's lock, in order, and written after it is released.

    So a full pipe stalls only the thread that writes to it, and the other direction flows on.
    """

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write = write
        self._lines: deque[str] = deque()
        self._writing = threading.Lock()
        self._due = False

    def put(self, line: str, urgent: bool = True) -> None:
        """A line that is not urgent travels with the next one that is."""
        self._lines.append(line)
        if urgent:
            self._due = True

    @property
    def is_due(self) -> bool:
        return self._due and not self._writing.locked()

    def wait_for_room(self) -> None:
        """A flood must wait in its own pipe, not in our memory, while another thread is stuck."""
        while len(self._lines) > _BACKLOG_LINES:
            time.sleep(0.01)
            self.flush()

    def flush(self) -> None:
        lines = self._lines
        while self._due and self._writing.acquire(blocking=False):
            try:
                self._due = False
                batch = [lines.popleft() for _ in range(len(lines))]
                if batch:
                    self._write(encode_line("\n".join(batch) + "\n"))
            finally:
                self._writing.release()


class Listener:
    """Reads the host in a thread, and in a new one whenever that is stuck on a full pipe.

    So `quit` is heard even if the host or the engine has stopped reading.
    """

    def __init__(
        self, batches: Iterator[list[str]], hear: Callable[[str], None], flush: Callable[[], None]
    ) -> None:
        self._batches, self._hear, self._flush = chain(batches, [["quit"]]), hear, flush
        self._flushing: dict[int, float] = {}
        """Since when the reading thread is in `flush`. Whoever pops the entry reads on."""

    def start(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()

    def relieve(self) -> None:
        for thread, since in list(self._flushing.items()):
            if time.monotonic() > since + _STUCK_SECONDS and self._flushing.pop(thread, 0):
                self.start()

    def _listen(self) -> None:
        thread = threading.get_ident()
        for lines in self._batches:
            for line in lines:
                self._hear(line)
            self._flushing[thread] = time.monotonic()
            self._flush()
            if not self._flushing.pop(thread, 0):
                return
