"""The file that --log writes."""

import contextlib
import os
from datetime import datetime
from pathlib import Path

from uci_proxy.uci.lines import encode_line


class LogFile:
    """Each line is one append with our process id, so several proxies can share a file."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        if self._file.seekable():
            self._file.seek(0)
            if self._file.read(6) == b"SQLite":
                self._file.close()
                raise OSError(0, "It is a book")

    def write(self, channel: str, text: str) -> None:
        stamp = datetime.now().isoformat(" ", "milliseconds")
        with contextlib.suppress(OSError):
            self._file.write(encode_line(f"{stamp} [{os.getpid()}] {channel} {text}\n"))
