"""Turn how a game stands at the judged ply into an expected score. docs/judging.md has the method.

The curve is fitted to full games between the same engines, with the starter book on both sides.
Those games are kept in the data folder, for every later test at about that search size.
"""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from uci_proxy.book.model.policy import Policy
from uci_proxy.errors import UserError
from uci_proxy.folders import STARTER, data_folder, starter_book
from uci_proxy.match.clock import usual_effort
from uci_proxy.match.coordinator import Coordinator, Logistics
from uci_proxy.match.game import Played
from uci_proxy.match.journal import MatchJournal, named_after
from uci_proxy.match.setup import Judging, Setup, Side
from uci_proxy.match.worker import Game
from uci_proxy.stats.judge_curve import JudgeCurve, fit_curve

USUAL_GAMES = 400
PAWN, CLOCK = 0, 1
"""Indexes into a curve's weights. The others are for White's edge and an unequal opponent."""
_CLOCK_ODDS = 4.0
_VARIED = Policy(depth=8, tolerance=0.08)
_LARGEST_CP = 600
_FEWEST_GAMES = 20


class Judge(NamedTuple):
    curve: JudgeCurve
    games: int
    usual_variance: float
    """Of a game's expected score, between equal books."""
    is_even: bool

    def expected(self, game: Game, side: int) -> tuple[float, np.ndarray]:
        """The score with its gradient. A game that ended before it was judged has its result."""
        if not game.played.reading:
            return game.result_for(side) / 2, np.zeros(len(self.curve.weights))
        features = _features(game.played, side == game.white, self.is_even)
        return self.curve.score(features), self.curve.gradient(features)

    def elo(self, index: int) -> tuple[float, float]:
        """What a pawn or twice the time is worth in a level game, and its standard error."""
        scale = 400 / math.log(10)
        return scale * float(self.curve.weights[index]), scale * self.curve.error(index)


def _features(played: Played, is_white: bool, is_even: bool) -> list[float]:
    assert played.reading
    _, cp, ratio = played.reading
    pawns, sign = max(-_LARGEST_CP, min(cp, _LARGEST_CP)) / 100, 1 if is_white else -1
    return [sign * pawns, sign * math.log2(ratio), sign, float(not is_even)]


class Calibration(NamedTuple):
    """The full games behind one curve. Its first side has our engine."""

    setup: Setup
    description: dict[str, Any]

    @classmethod
    def against(cls, setup: Setup, opponent: int, engines: Sequence[str]) -> "Calibration":
        """`engines` are the sides' names for themselves, where those are known."""
        assert setup.judging
        limits, indexes = setup.limits, (0, opponent)
        sides = tuple(
            replace(setup.sides[index], name=name, book=STARTER, policy=_VARIED, layers=())
            for index, name in zip(indexes, ("Engine", "Opponent"), strict=True)
        )
        odds = _CLOCK_ODDS if limits.clock else 1.0
        games = replace(setup, sides=sides, rounds=(((0, 1),),))
        description = {
            "engines": [[engines[i], *_player(setup.sides[i])] for i in indexes],
            "has clock": bool(limits.clock),
            "size": round(math.log2(usual_effort(limits))),
            "ply": round(setup.judging.ply / 10),
            "max_moves": setup.adjudication.max_moves,
        }
        return cls(replace(games, judging=Judging(setup.judging.ply, 1.0, odds)), description)

    def _journal(self, seed: int) -> MatchJournal:
        path = named_after(self.description, data_folder() / "calibrations")
        return MatchJournal(path, self.description, seed)

    def games_missing(self, games: int, seed: int) -> int:
        with self._journal(seed) as journal:
            return max(0, games - 2 * journal.first_missing())

    def judge(self, games: int, logistics: Logistics, progress: Callable[[], None]) -> Judge:
        """From all the games that are kept, after playing up to `games`."""
        played: list[Game] = []
        quiet = Logistics(logistics.pool)
        with self._journal(logistics.seed) as journal:
            limit = max(-(-games // 2), journal.first_missing())
            coordinator = Coordinator(self.setup, {STARTER: starter_book()}, journal, quiet)
            with contextlib.closing(coordinator.rounds(limit)) as rounds:
                for finished in rounds:
                    for game in finished.games:
                        played.append(game)
                        if coordinator.workers:
                            progress()
        ours, theirs = self.description["engines"]
        return fitted(played, is_even=ours == theirs)


def _player(side: Side) -> list[object]:
    return [side.engine.all_options, side.depth, side.odds]


def fitted(games: Sequence[Game], is_even: bool) -> Judge:
    """Forfeits stay in, since time trouble is part of what the clock is worth."""
    read = [game for game in games if game.played.reading]
    rows = [_features(game.played, game.white == 0, is_even) for game in read]
    if len(rows) >= _FEWEST_GAMES:
        curve = fit_curve(rows, [game.result_for(0) / 2 for game in read])
        if curve and curve.weights[PAWN] > 2 * curve.error(PAWN):
            # The odds were ours, and a pair of games cancels White's edge.
            calm = [curve.score([row[PAWN], 0, 0, row[-1]]) for row in rows]
            return Judge(curve, len(read), float(np.var(calm)), is_even)
    raise UserError(
        f"in {len(read)} full games, the engine's scores at that ply did not foretell the results."
        " Raise --calibration-games or --judge-at, or leave --judge-at out."
    )
