"""One game's clocks and search limits."""

import random
from dataclasses import replace

import chess

from uci_proxy.match.setup import Limits
from uci_proxy.uci.effort import effort_of


class Clock:
    def __init__(self, limits: Limits, rng: random.Random) -> None:
        self._limits, self._rng = limits, rng
        self._left = [limits.clock.seconds if limits.clock else 0.0] * 2

    def go_line(self, move_number: int, own_depth: int = 0) -> str:
        limits, words = self._limits, ["go"]
        if own_depth:
            limits = replace(limits, nodes=0, depth=own_depth, movetime=0)
        if control := limits.clock:
            white, black = (max(1, int(1000 * self._left[color])) for color in chess.COLORS)
            increment = round(1000 * control.increment)
            words.append(f"wtime {white} btime {black} winc {increment} binc {increment}")
            if control.moves:
                words.append(f"movestogo {control.moves - (move_number - 1) % control.moves}")
        if limits.nodes:
            share = 1 + self._rng.uniform(-limits.jitter, limits.jitter)
            words.append(f"nodes {max(1, round(limits.nodes * share))}")
        if limits.depth:
            words.append(f"depth {limits.depth}")
        if limits.movetime:
            words.append(f"movetime {limits.movetime}")
        return " ".join(words)

    def patience(self, color: chess.Color) -> float:
        """Seconds until the watchdog ends the search."""
        if self._limits.clock:
            return self._left[color] + self._limits.margin + 0.5
        return self._limits.watchdog + self._limits.movetime / 1000

    def spend(self, color: chess.Color, seconds: float, move_number: int) -> bool:
        """False if the flag fell."""
        control = self._limits.clock
        if control is None:
            return True
        if seconds > self._left[color] + self._limits.margin:
            return False
        self._left[color] = max(0.0, self._left[color] - seconds) + control.increment
        if control.moves and move_number % control.moves == 0:
            self._left[color] += control.seconds
        return True


def usual_effort(limits: Limits) -> int:
    """The size of a search early in a game."""
    clock = Clock(replace(limits, jitter=0), random.Random(0))
    return effort_of(clock.go_line(1).split(), white=True)
