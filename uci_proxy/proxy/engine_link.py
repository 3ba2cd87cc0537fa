"""What goes to the engine that is running now, and what comes from it."""

import contextlib
import threading
from collections.abc import Iterator
from functools import partial

from uci_proxy.engine.command import STAND_IN, STAND_IN_NOTICE
from uci_proxy.engine.process import EXITED, EngineProcess
from uci_proxy.proxy.host_link import HostLink
from uci_proxy.proxy.pipes import Outbox, read_lines

_SMALLEST_PIPE = 4000


class EngineLink:
    def __init__(self, host: HostLink) -> None:
        self._host = host
        self.process: EngineProcess | None = None
        self.outbox = Outbox(lambda _: None)
        self.unread = 0
        """Characters sent to the engine since it last finished a search."""
        self.sent_ahead: str | None = None

    def adopt(self, process: EngineProcess) -> None:
        self._host.note(f"started the engine {process.command}")
        if process.command == STAND_IN:
            self._host.tell(STAND_IN_NOTICE)
        self.process, self.outbox = process, Outbox(process.write)

    def drop(self) -> None:
        process, self.process, self.outbox = self.process, None, Outbox(lambda _: None)
        if process:
            threading.Thread(target=process.dismiss, daemon=True).start()

    def send(self, line: str, urgent: bool = True) -> None:
        if line is self.sent_ahead:
            return
        if self.process and line.startswith("setoption"):
            with contextlib.suppress(ValueError):
                line = self.process.with_full_paths(line)
        if self._host.log:
            self._host.log.write(">engine", line)
        self.unread += len(line) + 1
        self.outbox.put(line, urgent)

    def send_ahead(self, line: str) -> None:
        """Let the engine work on a line while we bring the game's record up to date.

        This one write is made under the session's lock, so that the answer cannot overtake it.
        It is made only if it fits into the pipe, even should the engine have stopped reading.
        """
        if self.unread + len(line) < _SMALLEST_PIPE:
            self.send(line)
            self.outbox.flush()
            self.sent_ahead = line

    def batches(self, process: EngineProcess) -> Iterator[list[str]]:
        """Its lines, until it has exited."""
        for lines in read_lines(
            process.output.fileno(), partial(self._host.tell_overlong, "engine")
        ):
            if EXITED in lines:
                # The mark begins with a line end of its own.
                yield list(filter(None, lines[: lines.index(EXITED)]))
                return
            yield lines
