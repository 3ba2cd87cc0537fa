"""Own the pipes: feed the session, and carry out what it asks.

One thread reads the host and one the engine, and each writes on the other's pipe itself: a
hand-over between threads would cost more than all the rest of a move.
"""

import contextlib
import importlib
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from uci_proxy.engine.command import STAND_IN, STAND_IN_NOTICE
from uci_proxy.engine.process import EXITED, EngineProcess
from uci_proxy.engine.spec import Engine
from uci_proxy.errors import UserError
from uci_proxy.proxy import actions as act
from uci_proxy.proxy.config import Config
from uci_proxy.proxy.logfile import LogFile
from uci_proxy.proxy.options import ENGINE_FOLDER, ENGINE_PATH, Settings
from uci_proxy.proxy.pipes import Listener, Outbox, read_lines
from uci_proxy.proxy.session import Session
from uci_proxy.uci.lines import info_string

if TYPE_CHECKING:
    from uci_proxy.game.live import Step
    from uci_proxy.proxy.librarian import Librarian

_TICK_SECONDS = 0.1
_CATCH_UP_SECONDS = 0.25
_ENGINE_EXIT_SECONDS = 0.5
_SMALLEST_PIPE = 4000
_SWITCH_SECONDS = 0.0002
"""The longest that learning may keep a move waiting for the interpreter."""


class Relay:
    def __init__(
        self, config: Config, start_engine: Callable[[str, str], EngineProcess | UserError]
    ) -> None:
        self._start_engine, self._config = start_engine, config
        self._lock = threading.RLock()
        self._to_host = Outbox(self._write_host)
        self._to_engine = Outbox(lambda _: None)
        self._engine: EngineProcess | None = None
        self._steps: list[Step] = []
        self._sent_ahead: str | None = None
        self._unread = 0
        """Characters sent to the engine since it last finished a search."""
        self._host_gone = False
        self._exit = threading.Event()
        self._status = 0
        self._log: LogFile | None = None
        try:
            self._log = LogFile(config.log) if config.log else None
        except OSError as error:
            config.problems.append(f"Cannot write the log {config.log}: {error.strerror}.")
        self._settings = Settings(config.options)
        self._session = Session(
            config, self._settings, lambda *asked: self._librarian.ask(*asked), time.monotonic()
        )

    @cached_property
    def _librarian(self) -> "Librarian":
        """Made on first use, so that the handshake does not wait for its imports."""
        from uci_proxy.proxy.librarian import Librarian

        return Librarian(self._settings, self._tell_book_trouble, self._note, self._running_engine)

    def _running_engine(self) -> Engine:
        command, folder = (str(self._settings[own]) for own in (ENGINE_PATH, ENGINE_FOLDER))
        return replace(self._config.engine(), command=command, folder=folder, configured={})

    def run(self, engine: EngineProcess | UserError) -> int:
        sys.setswitchinterval(_SWITCH_SECONDS)
        with self._lock:
            self._adopt(engine)
        batches = read_lines(sys.stdin.fileno(), partial(self._tell_overlong, "host"))
        listener = Listener(batches, self._from_host, self._flush)
        listener.start()
        threading.Thread(target=self._keep_time, daemon=True).start()
        # Load the rest now, before any clock runs.
        importlib.import_module("uci_proxy.proxy.librarian")
        while not self._exit.is_set():
            try:
                self._exit.wait(_TICK_SECONDS)
                listener.relieve()
            except KeyboardInterrupt:
                self._host_gone = True
        with self._lock:
            self._librarian.finish()
        if engine_left := self._engine:
            engine_left.end(_ENGINE_EXIT_SECONDS)
        return self._status

    def _keep_time(self) -> None:
        while True:
            self._tick()
            # In a thread of its own, so that a full pipe cannot stop the clock.
            if self._to_host.is_due or self._to_engine.is_due:
                _after(0, self._flush)
            time.sleep(_TICK_SECONDS)

    def _tick(self) -> None:
        with self._lock:
            self._save_steps()
            if self._host_gone:
                self._perform(self._session.from_host("quit", time.monotonic()))
            self._perform(self._session.tick(time.monotonic()))

    def _tick_now(self) -> None:
        self._tick()
        self._flush()

    def _tell_overlong(self, sender: str) -> None:
        self._tell(f"Dropped a line from the {sender}: it is longer than 1 MB.")

    def _let_learning_catch_up(self) -> None:
        """Before `readyok` goes out, since the host starts the clock on that."""
        try:
            with self._lock:
                caught_up = self._librarian.prepare() if self._session.is_idle else None
        except Exception:
            self._report_bug("isready")
            return
        if caught_up:
            caught_up.wait(_CATCH_UP_SECONDS)

    def _from_host(self, line: str) -> None:
        if line.strip() == "isready":
            self._let_learning_catch_up()
        with self._lock:
            if self._log:
                self._log.write("host>  ", line)
            try:
                self._send_ahead(line)
                self._perform(self._session.from_host(line, time.monotonic()))
            except Exception:
                self._report_bug(line)
                self._send_engine(line)
            self._sent_ahead = None

    def _send_ahead(self, line: str) -> None:
        """Let the engine work on a line while we bring the game's record up to date.

        This one write is made under the lock, so that the answer cannot overtake the session.
        It is made only if it fits into the pipe, even should the engine have stopped reading.
        """
        if self._unread + len(line) < _SMALLEST_PIPE and self._session.will_pass_on(line):
            self._send_engine(line)
            self._to_engine.flush()
            self._sent_ahead = line

    def _read_engine(self, engine: EngineProcess) -> None:
        for lines in read_lines(engine.output.fileno(), partial(self._tell_overlong, "engine")):
            has_exited = EXITED in lines
            with self._lock:
                if engine is self._engine:
                    # The mark begins with a line end of its own.
                    for line in filter(None, lines[: lines.index(EXITED)]) if has_exited else lines:
                        self._from_engine(line)
            self._flush()
            if has_exited:
                break
            self._to_host.wait_for_room()
        status = engine.end(_ENGINE_EXIT_SECONDS)
        engine.output.close()
        with self._lock:
            if engine is self._engine:
                problem = f"The engine {engine.command[0]} exited with status {status}."
                self._perform(self._session.engine_lost(problem, time.monotonic()))
        self._flush()

    def _from_engine(self, line: str) -> None:
        if self._log:
            self._log.write("engine>", line)
        if line.startswith("bestmove"):
            self._unread = 0
        try:
            self._perform(self._session.from_engine(line, time.monotonic()))
        except Exception:
            self._report_bug(line)
            self._to_host.put(line)

    def _report_bug(self, line: str) -> None:
        """The line is then passed on as it came, which keeps the game going."""
        self._note(traceback.format_exc())
        self._tell(f"Internal error ({sys.exception()!r}) on: {line}")

    def _perform(self, actions: list[act.Action]) -> None:
        for action in actions:
            if type(action) is act.ToHost:
                self._send_host(action.line)
            elif type(action) is act.ToEngine:
                # Waking the engine for a position is wasted when the book answers.
                self._send_engine(action.line, not action.line.startswith("position"))
            elif type(action) is act.Journal:
                self._steps += action.steps
                if action.urgent:
                    self._save_steps()
            elif type(action) is act.Log:
                self._note(action.message)
            else:
                self._perform_rare(action)

    def _perform_rare(self, action: act.Action) -> None:
        self._save_steps()
        match action:
            case act.Prepare():
                self._librarian.prepare()
            case act.Learn(game):
                self._librarian.learn(game)
            case act.Tell(message):
                self._tell(message)
            case act.StartEngine(command):
                self._drop_engine()
                self._adopt(self._start_engine(command, str(self._settings[ENGINE_FOLDER])))
            case act.EndEngine():
                self._drop_engine()
            case act.TickIn(seconds):
                _after(seconds, self._tick_now)
            case act.Exit(status):
                self._status = status
                threading.Thread(target=self._flush_and_exit, daemon=True).start()

    def _flush_and_exit(self) -> None:
        # The timer covers a host that has stopped reading.
        _after(_ENGINE_EXIT_SECONDS, self._exit.set)
        self._flush()
        self._exit.set()

    def _adopt(self, engine: EngineProcess | UserError) -> None:
        if isinstance(engine, UserError):
            problem = str(engine)
            sentence = problem[0].upper() + problem[1:]
            self._perform(self._session.engine_lost(sentence, time.monotonic()))
            return
        self._note(f"started the engine {engine.command}")
        if engine.command == STAND_IN:
            self._tell(STAND_IN_NOTICE)
        self._engine, self._to_engine = engine, Outbox(engine.write)
        threading.Thread(target=self._read_engine, args=[engine], daemon=True).start()

    def _drop_engine(self) -> None:
        engine, self._engine = self._engine, None
        self._to_engine = Outbox(lambda _: None)
        if engine:
            threading.Thread(target=engine.dismiss, daemon=True).start()

    def _send_engine(self, line: str, urgent: bool = True) -> None:
        if line is not self._sent_ahead:
            if self._engine and line.startswith("setoption"):
                with contextlib.suppress(ValueError):
                    line = self._engine.with_full_paths(line)
            if self._log:
                self._log.write(">engine", line)
            self._unread += len(line) + 1
            self._to_engine.put(line, urgent)

    def _send_host(self, line: str) -> None:
        if self._log:
            self._log.write(">host  ", line)
        self._to_host.put(line)

    def _tell(self, message: str) -> None:
        """Safe from any thread; the next flush sends it, within a tick."""
        self._send_host(info_string(message))
        if message.startswith("Error"):
            self._to_stderr(message)

    def _tell_book_trouble(self, message: str) -> None:
        self._tell(message)
        self._to_stderr(message)

    def _to_stderr(self, message: str) -> None:
        """Hosts that hide info strings may still log this."""
        with contextlib.suppress(OSError):
            print(f"uci-proxy: {message}", file=sys.stderr, flush=True)

    def _note(self, message: str) -> None:
        if self._log:
            self._log.write("note   ", message)

    def _flush(self) -> None:
        self._to_engine.flush()
        self._to_host.flush()

    def _save_steps(self) -> None:
        steps, self._steps = self._steps, []
        if steps:
            self._librarian.journal(steps)

    def _write_host(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(1, data) :]
        except OSError:
            self._host_gone = True


def _after(seconds: float, call: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, call)
    timer.daemon = True
    timer.start()
