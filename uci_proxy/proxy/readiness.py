"""One `readyok` for each `isready`, also around an engine that does not answer it."""

import math

from uci_proxy.proxy.actions import Action, Log, ToEngine, ToHost
from uci_proxy.uci.options import SILENT_READY_SECONDS

_SEARCHING_SECONDS = 1.0
"""Many engines read nothing while they search."""


class Readiness:
    def __init__(self, actions: list[Action], timeout: float) -> None:
        self._actions, self._timeout = actions, timeout
        self._owed, self._since = 0, math.inf
        self._is_silent = False
        self._pinged_for = 0
        """The answers that were owed when we sent a second `uci`, and still are."""
        self.is_pinging = False

    def ask(self, line: str, now: float) -> None:
        self._since = self._since if self._owed else now
        self._owed += 1
        self._actions.append(ToEngine(line))
        if self._is_silent:
            self.answer_all()

    def answered(self, line: str, now: float) -> None:
        """One that comes after we have answered in its place is dropped."""
        self._is_silent, self._pinged_for = False, 0
        if self._owed:
            self._owed, self._since = self._owed - 1, now
            self._actions.append(ToHost(line))

    def ping_answered(self) -> None:
        self.is_pinging = False
        if self._pinged_for:
            self._actions.append(Log("the engine ignores isready, so we answer for it"))
            self._is_silent = True
            self.answer_all()

    def answer_all(self) -> None:
        self._actions += [ToHost("readyok")] * self._owed
        self._owed = self._pinged_for = 0

    def ask_again(self, now: float) -> None:
        """Of a fresh engine."""
        self._is_silent = self.is_pinging = False
        self._since, self._pinged_for = now, 0
        self._actions += [ToEngine("isready")] * self._owed

    def is_overdue(self, now: float, is_searching: bool) -> bool:
        """An engine that answers a later `uci` first is not busy: it ignores `isready`."""
        waited = now - self._since if self._owed else 0
        if is_searching and waited >= _SEARCHING_SECONDS:
            self.answer_all()
        elif not self.is_pinging and waited >= min(SILENT_READY_SECONDS, self._timeout / 2):
            self.is_pinging, self._pinged_for = not is_searching, self._owed
            self._actions += [ToEngine("uci")] * self.is_pinging
        return not is_searching and waited >= self._timeout
