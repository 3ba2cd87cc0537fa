"""What a report needs to know of a match's course."""

from array import array
from typing import NamedTuple

from uci_proxy.game.line import Line
from uci_proxy.game.result import Tally
from uci_proxy.match.estimators import A, B
from uci_proxy.match.standings import Standings
from uci_proxy.match.worker import Round

_MOST_WAYPOINTS = 1000
_OPENING_PLIES = 12
_ENOUGH_OPENINGS = 30
_GAMES_AN_OPENING = 6


class Waypoint(NamedTuple):
    games: int
    llrs: tuple[float, ...]
    elo: tuple[float, float, float] | None
    """With its interval's ends."""


class Opening(NamedTuple):
    line: Line
    is_white: bool
    a: Tally
    b: Tally
    """B's results with that colour against the third player, if there is one."""

    @property
    def lead(self) -> float:
        """The points by which it put A ahead of an even match."""
        return (self.a.wins - self.a.losses - self.b.wins + self.b.losses) / 2


class History:
    """The first side is A."""

    def __init__(self, third_party: bool = False) -> None:
        self.walk: list[Waypoint] = []
        self.points = array("f")
        self.pairs = [0] * 5
        self._sides = (A, B) if third_party else (A,)
        self._openings: dict[tuple[Line, bool, int], Tally] = {}
        self._spacing = 1

    def add(self, finished: Round) -> None:
        """For a round that was played to its end."""
        halves = [game.result_for(A) for game in finished.games[:2]]
        self.points.extend(half / 2 for half in halves)
        self.pairs[sum(halves)] += 1
        for game in finished.games:
            for side in {game.white, game.black}.intersection(self._sides):
                key = game.played.line.cut(_OPENING_PLIES), side == game.white, side
                tally = game.played.verdict.result.tally(side == game.white)
                self._openings[key] = tally.plus(self._openings.get(key, Tally()))

    def mark(self, standings: Standings) -> None:
        """A long walk is thinned evenly, and always ends at the latest standing."""
        found = standings.estimate
        elo = None if found.degenerate else (found.elo, found.elo_low, found.elo_high)
        if len(self.walk) > 1 and self.walk[-1].games - self.walk[-2].games < self._spacing:
            self.walk.pop()
        self.walk.append(Waypoint(standings.games, tuple(standings.test.llrs), elo))
        if len(self.walk) > _MOST_WAYPOINTS:
            self.walk = self.walk[::2]
            self._spacing = self.walk[1].games - self.walk[0].games

    def openings(self) -> list[Opening]:
        """All of one length, so that no game is in two; the best for A first."""
        for plies in range(1, _OPENING_PLIES + 1):
            groups: dict[tuple[Line, bool], list[Tally]] = {}
            for (line, is_white, side), tally in self._openings.items():
                both = groups.setdefault((line.cut(plies), is_white), [Tally(), Tally()])
                both[side] = both[side].plus(tally)
            if len(groups) >= min(_ENOUGH_OPENINGS, len(self.points) / _GAMES_AN_OPENING):
                break
        found = [Opening(*key, *both) for key, both in groups.items()]
        return sorted(found, key=lambda opening: -opening.lead)
