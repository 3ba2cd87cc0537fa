"""What engines have said about the moves of one position, in analysis and in play."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from uci_proxy.book.analyses import Scores
from uci_proxy.book.experience import Origin
from uci_proxy.book.occasion import ANYONE, name_id
from uci_proxy.book.scales import Scales
from uci_proxy.book.visits import Visit
from uci_proxy.game.depths import DepthTable
from uci_proxy.stats.lures import LEAST_TRAP
from uci_proxy.stats.swing import distances, swing
from uci_proxy.uci.effort import effort_at_depth

_MOST_SUPPORT = 16.0
_EFFORT_PER_SUPPORT = 100
_MOST_SEARCHES = 3
"""More searches of one position only repeat each other."""
_PASSED_OVER = 0.05
_SMALL_SHARE = 0.25


class Opinion(NamedTuple):
    score: float | None = None
    support: float = 0.0
    origin: int = Origin.NONE
    engine: int = ANYONE
    effort: int = 0


class Opinions:
    def __init__(
        self,
        analysis: Scores | None,
        table: DepthTable | None,
        visits: Sequence[Visit],
        scales: Scales,
    ) -> None:
        self.moves = _from_play(visits, analysis.effort if analysis else 0, scales)
        self._others = Opinion()
        if analysis:
            scores = {move: scales.score(analysis.engine, cp) for move, cp in analysis.cps.items()}
            support = _support(analysis.effort)
            self._others = Opinion(max(0.0, min(scores.values()) - _PASSED_OVER), support / 2)
            for move, score in scores.items():
                score = self.moves[move].score or score if move in self.moves else score
                self.moves[move] = Opinion(score, support, Origin.ANALYSIS, analysis.engine)
        self.best = max((opinion.score or 0.0 for opinion in self.moves.values()), default=None)
        if table:
            self._expose(table, analysis, scales)

    def _expose(self, table: DepthTable, analysis: Scores | None, scales: Scales) -> None:
        """A move that swings down is worth no more than its last depth shows.

        Quick searches and other players like just such moves, so nothing else would tell.
        """
        engine, effort = name_id(table.engine), effort_at_depth(table.depth)
        values = {move: scales.score(engine, cps[-1]) for move, cps in table.scores.items()}
        best, support = max(values.values()), _support(effort)
        self.best = best if self.best is None else self.best
        for move, gaps in distances(table.scores).items():
            if not analysis:
                self.moves.setdefault(move, Opinion(values[move], support, engine=engine))
            own = self.on(move)
            is_overruled = own.effort > effort
            if analysis and move in analysis.cps:
                is_overruled = analysis.depth > table.depth
            if gaps[-1] > LEAST_TRAP and swing(gaps) < 0 and not is_overruled:
                score = max(0.0, min(self.best - best + values[move], own.score or 0.0))
                self.moves[move] = own._replace(
                    score=score, support=max(own.support, support), engine=own.engine or engine
                )

    def on(self, move: str) -> Opinion:
        """An analysis that lists other moves says that this one is worse than they are."""
        return self.moves.get(move, self._others)


def _support(effort: int) -> float:
    return max(1.0, min(math.sqrt(effort / _EFFORT_PER_SUPPORT), _MOST_SUPPORT))


def _from_play(visits: Sequence[Visit], analysed: int, scales: Scales) -> dict[str, Opinion]:
    """Only the largest searches here count, and none that an analysis surpasses."""
    searches = [(visit, visit.effort or 0) for visit in visits if visit.cp is not None]
    largest = max((effort for _, effort in searches), default=0)
    by_move: dict[str, list[Visit]] = {}
    for visit, effort in searches:
        if effort >= max(analysed, _SMALL_SHARE * largest):
            by_move.setdefault(visit.move, []).append(visit)
    opinions = {}
    for move, found in by_move.items():
        latest = found[:_MOST_SEARCHES]
        score = sum(scales.score(visit.engine, visit.cp or 0) for visit in latest) / len(latest)
        engine = found[0].engine
        effort = max(visit.effort or 0 for visit in found if visit.engine == engine)
        origin = Origin.PLAY if effort else Origin.NONE
        opinions[move] = Opinion(score, len(latest), origin, engine, effort)
    return opinions
