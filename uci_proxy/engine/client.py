"""Ask an engine and wait for its answer, never without a deadline."""

import math
import threading
import time
from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, Self

from uci_proxy.engine.process import EngineProcess
from uci_proxy.errors import UserError
from uci_proxy.limits import LINE_BYTES
from uci_proxy.uci.lines import decode_line, encode_line, setoption_line
from uci_proxy.uci.options import Handshake, is_weakened

READY_SECONDS = 60.0
_WATCH_SECONDS = 0.1
_KEPT_LINES = 200_000
"""More than the deepest analysis of every move prints, so only a flood loses any."""


class EngineFailure(UserError):
    def __init__(self, message: str, timed_out: bool = False) -> None:
        super().__init__(message)
        self.timed_out = timed_out


class Reply(NamedTuple):
    move: str
    infos: list[str]
    seconds: float


class EngineClient:
    """The caller's thread reads the pipe; a watchdog kills the engine to end a late read."""

    def __init__(
        self,
        command: list[str],
        options: Mapping[str, str],
        start_seconds: float = 15.0,
        is_ready: bool = True,
    ) -> None:
        """Unless `is_ready`, nothing follows the handshake until `configure` is called."""
        self.handshake = Handshake()
        self._process = EngineProcess(command)
        self._deadline = math.inf
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            self.greeting = self._ask("uci", "uciok", start_seconds)
            for line in self.greeting:
                self.handshake.read(line)
            if is_ready:
                self.configure(options)
        except BaseException:
            self.close()
            raise
        values = {name.lower(): value for name, value in options.items()}
        self.is_weakened = is_weakened(self.handshake, lambda name: values.get(name, ""))

    @property
    def name(self) -> str:
        return self.handshake.name or self._process.command[0]

    def configure(self, options: Mapping[str, str]) -> None:
        if "ownbook" in self.handshake.options:
            self.send(setoption_line("OwnBook", "false"))
        for name, value in options.items():
            declared = self.handshake.options.get(name.lower())
            if declared is None:
                known = ", ".join(option.name for option in self.handshake.options.values())
                raise UserError(f"{self.name} has no option {name}. It has: {known or 'none'}.")
            try:
                declared.check(value)
            except ValueError as error:
                raise UserError(f"{self.name} cannot set {name} to {value}: {error}.") from error
            self.send(setoption_line(declared.name, value))
        self.wait_ready()

    def send(self, line: str) -> None:
        self._process.write(encode_line(line + "\n"))

    def wait_ready(self) -> None:
        self._ask("isready", "readyok", READY_SECONDS)

    def new_game(self) -> None:
        self.send("ucinewgame")
        self.wait_ready()

    def search(self, position: str, go: str, seconds: float) -> Reply:
        started = time.perf_counter()
        *infos, answer = self._ask(f"{position}\n{go}", "bestmove", seconds)
        words = answer.split()
        return Reply(words[1] if len(words) > 1 else "", infos, time.perf_counter() - started)

    def _ask(self, request: str, last_word: str, seconds: float) -> list[str]:
        deadline = self._deadline = time.monotonic() + seconds
        self.send(request)
        lines = deque[str](maxlen=_KEPT_LINES)
        for raw in iter(partial(self._process.output.readline, LINE_BYTES), b""):
            line = decode_line(raw)
            lines.append(line)
            if line.lstrip().startswith(last_word):
                self._deadline = math.inf
                return list(lines)
        if time.monotonic() >= deadline:
            problem = f"sent no {last_word} within {seconds:.3g} s"
        else:
            problem = f"exited with status {self._process.end(1)} before its {last_word}"
        raise EngineFailure(
            f"the engine {self.name} {problem}. Check that it runs as a UCI engine on its own.",
            timed_out=time.monotonic() >= deadline,
        )

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            if time.monotonic() >= self._deadline:
                self._process.kill()
                return

    def close(self) -> None:
        self._closed.set()
        self.send("quit")
        self._process.end(2)
        self._process.output.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
