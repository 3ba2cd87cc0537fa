"""Have an engine analyse one position."""

import hashlib
import math
import os
from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from uci_proxy.engine.client import EngineClient, EngineFailure, Reply
from uci_proxy.engine.command import engine_command
from uci_proxy.errors import UserError
from uci_proxy.game.analysis import Analysis, centipawns
from uci_proxy.game.keys import legal_move, move_key
from uci_proxy.game.line import Line
from uci_proxy.uci.effort import PER_MILLISECOND, depth_at_effort, effort_at_depth, effort_of
from uci_proxy.uci.lines import (
    final_evaluation,
    host_text,
    parse_variation,
    position_line,
    setoption_line,
)
from uci_proxy.uci.options import WEAKENING


class Measure(StrEnum):
    """What limits a search. Not every engine obeys each."""

    NODES = "nodes"
    MOVETIME = "movetime"
    DEPTH = "depth"

    def effort(self, amount: int) -> int:
        return effort_of([self, str(amount)], white=True)

    def go_line(self, effort: int) -> str:
        amounts = {
            Measure.NODES: effort,
            Measure.MOVETIME: math.ceil(effort / PER_MILLISECOND),
            Measure.DEPTH: depth_at_effort(effort),
        }
        return f"go {self} {amounts[self]}"


class Analyst:
    """Starts its engine when it is first needed, and again after a failure."""

    def __init__(
        self, command: str, options: Mapping[str, str], measure: Measure, watchdog: float
    ) -> None:
        self._command = command
        self._options = {k: v for k, v in options.items() if k.lower() not in WEAKENING}
        self._measure, self._watchdog = measure, watchdog
        self._engine: EngineClient | None = None
        self._set: dict[str, str] = {}

    @property
    def _running(self) -> EngineClient:
        self._engine = self._engine or EngineClient(engine_command(self._command), self._options)
        return self._engine

    @property
    def name(self) -> str:
        return host_text(self._running.name)

    @property
    def most_lines(self) -> int:
        declared = self._running.handshake.options.get("multipv")
        return declared.limits[1] if declared and declared.limits else 1

    @cached_property
    def identity(self) -> str:
        """Differs between builds and settings, which may share one name."""
        digest = hashlib.sha256(repr(sorted(self._options.items())).encode())
        for word in engine_command(self._command):
            is_file = os.path.isfile(word)  # noqa: PTH113 - never raises
            digest.update(Path(word).read_bytes() if is_file else os.fsencode(word))
        return f"{self.name} {digest.hexdigest()[:16]}"

    def forget(self) -> None:
        """So that the next search does not depend on the earlier ones."""
        try:
            self._running.new_game()
        except EngineFailure:
            self.close()
            raise

    def analyse(self, line: Line, effort: int, lines: int) -> Analysis:
        """Raises UserError if the engine fails, or gives no legal move with a score."""
        go = self._measure.go_line(effort)
        reply = self._search(line, go, lines, effort)
        if not (scores := _scores(line, reply)):
            raise UserError(
                f"{self.name} gave no legal move with a score for '{go}' in "
                f"{line.board().fen()}. Analyse with another engine."
            )
        return Analysis(line, self.name, effort, final_evaluation(reply.infos).depth or 0, scores)

    def search_to(self, line: Line, depth: int, lines: int) -> Reply:
        return self._search(line, f"go depth {depth}", lines, lines * effort_at_depth(depth))

    def _search(self, line: Line, go: str, lines: int, effort: int) -> Reply:
        engine = self._running
        if line.chess960 and "uci_chess960" not in engine.handshake.options:
            raise UserError(f"{self.name} does not play Chess960. Analyse with another engine.")
        self._offer(engine, "MultiPV", str(min(lines, self.most_lines)))
        self._offer(engine, "UCI_Chess960", str(line.chess960).lower())
        seconds = self._watchdog + 10 * effort / (1000 * PER_MILLISECOND)
        try:
            return engine.search(position_line(line.fen, line.moves), go, seconds)
        except EngineFailure as failure:
            self.close()
            if failure.timed_out and Measure.MOVETIME not in go:
                problem = f"{engine.name} did not finish '{go}' within {seconds:.0f} s."
                cure = "Lower --depth" if Measure.DEPTH in go else "Use --movetime"
                raise UserError(f"{problem} {cure}, or raise --watchdog.") from failure
            raise

    def _offer(self, engine: EngineClient, name: str, value: str) -> None:
        """An engine without the option goes without."""
        if name.lower() in engine.handshake.options and self._set.get(name) != value:
            self._set[name] = value
            engine.send(setoption_line(name, value))

    def close(self) -> None:
        engine, self._engine, self._set = self._engine, None, {}
        if engine:
            engine.close()


def _scores(line: Line, reply: Reply) -> dict[str, int]:
    """Each variation's last exact score. The engine's own choice is never ranked below another."""
    latest: dict[int, tuple[str, int | None]] = {}
    for variation in filter(None, map(parse_variation, reply.infos)):
        if not variation.evaluation.bound:
            latest.pop(variation.rank, None)
            latest[variation.rank] = variation.move, centipawns(*variation.evaluation[:2])
    found = {text: cp for text, cp in latest.values() if cp is not None}
    best = max(found.values(), default=centipawns(*final_evaluation(reply.infos)[:2]))
    board = line.board()
    if best is None or not legal_move(board, reply.move):
        return {}
    found.pop(reply.move, None)
    ranked = [(reply.move, best), *sorted(found.items(), key=lambda entry: -entry[1])]
    return {move_key(board, move): cp for text, cp in ranked if (move := legal_move(board, text))}
