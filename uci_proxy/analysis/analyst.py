"""Have an engine analyse one position."""

import math
from collections.abc import Mapping
from enum import StrEnum

from uci_proxy.engine.client import EngineClient, EngineFailure, Reply
from uci_proxy.engine.command import engine_command
from uci_proxy.errors import UserError
from uci_proxy.game.analysis import Analysis, centipawns
from uci_proxy.game.keys import legal_move, move_key
from uci_proxy.game.line import Line
from uci_proxy.uci.effort import PER_MILLISECOND, depth_at_effort, effort_of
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

    def analyse(self, line: Line, effort: int, lines: int) -> Analysis:
        """Raises UserError if the engine fails, or gives no legal move with a score."""
        engine = self._engine = self._engine or EngineClient(
            engine_command(self._command), self._options
        )
        self._offer(engine, "MultiPV", str(lines))
        self._offer(engine, "UCI_Chess960", str(line.chess960).lower())
        seconds = self._watchdog + 10 * effort / (1000 * PER_MILLISECOND)
        go = self._measure.go_line(effort)
        try:
            reply = engine.search(position_line(line.fen, line.moves), go, seconds)
        except EngineFailure as failure:
            self.close()
            if failure.timed_out and self._measure is not Measure.MOVETIME:
                problem = f"{engine.name} did not finish '{go}' within {seconds:.0f} s."
                raise UserError(f"{problem} Use --movetime, or raise --watchdog.") from failure
            raise
        if not (scores := _scores(line, reply)):
            raise UserError(
                f"{engine.name} gave no legal move with a score for '{go}' in "
                f"{line.board().fen()}. Analyse with another engine."
            )
        depth = final_evaluation(reply.infos).depth or 0
        return Analysis(line, host_text(engine.name), effort, depth, scores)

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
