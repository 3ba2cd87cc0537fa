"""An engine's process and its two pipes."""

import contextlib
import subprocess
import threading

from uci_proxy.engine.leash import Leash
from uci_proxy.errors import UserError


class EngineProcess:
    def __init__(self, command: list[str]) -> None:
        try:
            self._leash = Leash(command)
        except OSError as error:
            raise UserError(
                f"cannot start the engine {command[0]}: {error.strerror}. "
                "Check that it is a program for this machine."
            ) from error
        process = self._leash.process
        assert process.stdin and process.stdout
        self.command = command
        self.output = process.stdout
        self._input = process.stdin

    def write(self, data: bytes) -> None:
        """A dead engine is noticed by whoever reads its output, so a failed write is let go."""
        try:
            self._input.write(data)
            self._input.flush()
        except (OSError, ValueError):
            pass

    def kill(self) -> None:
        self._leash.kill()

    def dismiss(self) -> None:
        """Ask it to quit, and kill it soon even if it has stopped reading."""
        timer = threading.Timer(1.0, self.kill)
        timer.daemon = True
        timer.start()
        self.write(b"quit\n")

    def end(self, patience: float) -> int:
        """Give it `patience` seconds to exit, then kill it and its children."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._leash.process.wait(patience)
        self.kill()
        status = self._leash.process.wait()
        with contextlib.suppress(OSError):
            self._input.close()
        return status
