"""An engine's process and its two pipes."""

import contextlib
import os
import subprocess
import threading

from uci_proxy.engine.folder import anchored, placed
from uci_proxy.engine.process_group import ProcessGroup
from uci_proxy.errors import UserError
from uci_proxy.uci.lines import parse_setoption, setoption_line

EXITED = "\0exited"
"""The last line of an engine's output. A child of the engine may keep the pipe itself open."""


class EngineProcess:
    def __init__(self, command: list[str], folder: str = "") -> None:
        words, self._folder = placed(command, folder)
        ours, theirs = os.pipe()
        try:
            self._group = ProcessGroup(words, self._folder, theirs)
        except OSError as error:
            os.close(ours)
            os.close(theirs)
            raise UserError(
                f"cannot start the engine {command[0]}: {error.strerror}. "
                "Check that it is a program for this machine."
            ) from error
        assert self._group.process.stdin
        self.command = command
        self.output = os.fdopen(ours, "rb")
        self._input = self._group.process.stdin
        threading.Thread(target=self._mark_exit, args=[theirs], daemon=True).start()

    def _mark_exit(self, output: int) -> None:
        self._group.process.wait()
        with contextlib.suppress(OSError):
            os.write(output, f"\n{EXITED}\n".encode())
        os.close(output)

    def with_full_paths(self, setoption: str) -> str:
        """The line, with a path that the user gave from our folder found from the engine's."""
        name, value = parse_setoption(setoption)
        is_path = value and any(word in name.lower() for word in ("path", "file", "dir"))
        full = anchored(value, self._folder) if value and is_path else value
        return setoption if full == value else setoption_line(name, full)

    def write(self, data: bytes) -> None:
        """A dead engine is noticed by whoever reads its output, so a failed write is let go."""
        try:
            self._input.write(data)
            self._input.flush()
        except (OSError, ValueError):
            pass

    def kill(self) -> None:
        self._group.kill()

    def dismiss(self) -> None:
        """Ask it to quit, and kill it soon even if it has stopped reading."""
        timer = threading.Timer(1.0, self.kill)
        timer.daemon = True
        timer.start()
        self.write(b"quit\n")

    def end(self, patience: float) -> int:
        """Give it `patience` seconds to exit, then kill it and its children."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._group.process.wait(patience)
        self.kill()
        status = self._group.process.wait()
        with contextlib.suppress(OSError):
            self._input.close()
        return status
