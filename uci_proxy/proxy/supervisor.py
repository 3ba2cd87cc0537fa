"""Keep an engine running: its handshake, its replacement, and its restart after a crash."""

from enum import Enum, auto

from uci_proxy.proxy.actions import Action, EndEngine, StartEngine, Tell, ToEngine, ToHost
from uci_proxy.proxy.engine_options import EngineOptions
from uci_proxy.uci.options import Handshake

_RESTARTS = 2
"""In a row, with no finished search between them."""


class State(Enum):
    STARTING = auto()
    READY = auto()
    DOWN = auto()


class Supervisor:
    """Begins with `command` already launched, since starting it cannot wait for our imports."""

    def __init__(
        self,
        actions: list[Action],
        options: EngineOptions,
        command: str,
        timeout: float,
        now: float,
    ) -> None:
        self.state = State.STARTING
        self.command = command
        self.options = options
        self.deadline = now + timeout
        self._actions = actions
        self._timeout = timeout
        self._handshake = Handshake()
        self._last_started: str | None = None
        self._fallback: str | None = None
        self._crashes = 0
        self.has_searched = False

    @property
    def label(self) -> str:
        return self.command or self.options.handshake.name or "Stockfish"

    def start(self, command: str, now: float) -> None:
        self.state, self.command, self.deadline = State.STARTING, command, now + self._timeout
        self._handshake, self.has_searched = Handshake(), False
        self._actions.append(StartEngine(command))

    def read_handshake(self, line: str) -> None:
        if line.strip() != "uciok":
            if line.strip() and not self._handshake.read(line):
                self._actions.append(ToHost(line))
            return
        self.state = State.READY
        self.options.handshake = self._handshake
        if self._last_started is None:
            self._actions += map(Tell, self.options.problems())
        same_engine = self._last_started in (None, self.command)
        self._actions += map(ToEngine, self.options.restore(same_engine))
        self._last_started = self.command
        # An engine that we merely found must never play in place of one that the user named.
        if self.command:
            self._fallback = self.command

    def search_finished(self) -> None:
        self._crashes, self.has_searched = 0, True
        self._fallback = self.command
        self.options.confirm()

    def lost(self, problem: str, now: float) -> None:
        """The engine is gone or useless. Start one again, or else go down."""
        if self.state is State.STARTING and self._fallback not in (None, self.command):
            assert self._fallback is not None
            self._actions.append(Tell(f"{problem} Going on with the previous engine."))
            self.start(self._fallback, now)
        elif (self.state is State.READY or self._crashes) and self._crashes < _RESTARTS:
            self._crashes += 1
            suspects = self.options.withhold_untried() if self._crashes == _RESTARTS else []
            without = f" without the options {', '.join(suspects)}" if suspects else ""
            self._actions.append(Tell(f"{problem} Restarting it{without}."))
            self.start(self.command, now)
        else:
            self.state, self._crashes = State.DOWN, 0
            self.options.reinstate()
            self.options.handshake = Handshake()
            self._actions += [Tell(f"Error: {problem} No engine is running."), EndEngine()]
