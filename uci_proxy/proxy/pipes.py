"""Lines to and from a pipe, without ever blocking the session."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator

from uci_proxy.uci.lines import decode_line, encode_line


def read_lines(descriptor: int) -> Iterator[list[str]]:
    """The whole lines of each read, until the pipe closes."""
    rest = b""
    while True:
        try:
            data = os.read(descriptor, 1 << 16)
        except OSError:
            data = b""
        if not data:
            break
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
