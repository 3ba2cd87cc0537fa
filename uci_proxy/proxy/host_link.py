"""What goes to the host: its lines, our messages, and the log of both directions."""

import contextlib
import os
import sys
import traceback

from uci_proxy.proxy.config import Config
from uci_proxy.proxy.logfile import LogFile
from uci_proxy.proxy.pipes import Outbox
from uci_proxy.uci.lines import info_string


class HostLink:
    """Safe from any thread. The next flush sends the lines, within a tick."""

    def __init__(self, config: Config) -> None:
        self.outbox, self.is_gone = Outbox(self._write), False
        self.log: LogFile | None = None
        try:
            self.log = LogFile(config.log) if config.log else None
        except OSError as error:
            config.problems.append(f"Cannot write the log {config.log}: {error.strerror}.")

    def send(self, line: str) -> None:
        if self.log:
            self.log.write(">host  ", line)
        self.outbox.put(line)

    def tell(self, message: str, is_grave: bool = False) -> None:
        self.send(info_string(message))
        if is_grave or message.startswith("Error"):
            # Hosts that hide info strings may still log this.
            with contextlib.suppress(OSError):
                print(f"uci-proxy: {message}", file=sys.stderr, flush=True)

    def tell_overlong(self, sender: str) -> None:
        self.tell(f"Dropped a line from the {sender}: it is longer than 1 MB.")

    def note(self, message: str) -> None:
        if self.log:
            self.log.write("note   ", message)

    def report_bug(self, line: str) -> None:
        """The caller then passes the line on as it came, which keeps the game going."""
        self.note(traceback.format_exc())
        self.tell(f"Internal error ({sys.exception()!r}) on: {line}")

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(1, data) :]
        except OSError:
            self.is_gone = True
