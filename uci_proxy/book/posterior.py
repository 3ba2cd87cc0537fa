"""From a position's counts to a Dirichlet posterior over each move's win, draw and loss."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from uci_proxy.book.evidence import THINKING, Evidence

PRIOR_GAMES = 40.0
"""Sound moves differ by a few per cent, so a handful of games must count for little."""
RARITY_PENALTY = 0.025
"""Score taken off the prior for each factor of e by which a move is rarer than the main one."""
FORFEIT_WEIGHT = 0.1
THINKING_SCORE = 0.35
"""A book move that is expected to score less is no better than the engine's own choice."""
_NEUTRAL = (6.0, 8.0, 6.0)
_SMALLEST_SHARE = 0.02


class Posterior(NamedTuple):
    wins: float
    draws: float
    losses: float

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


def posteriors(
    moves: Mapping[str, Evidence], frequency: float, imported_cap: int
) -> dict[str, Posterior]:
    """For the imported moves that are at least `frequency` times as common as the main one."""
    wins, draws, losses = _NEUTRAL
    most = 0
    for evidence in moves.values():
        won, drawn, lost = evidence.imported
        wins, draws, losses = wins + won, draws + drawn, losses + lost
        most = max(most, won + drawn + lost)
    total = wins + draws + losses
    found = {}
    for move, (imported, played, forfeited) in moves.items():
        games = imported.games
        if not games or games / most < frequency:
            continue
        # A rare move keeps the position's ratio of wins to draws, and loses more often.
        mean = (wins + draws / 2) / total
        kept = max(_SMALLEST_SHARE, 1 - RARITY_PENALTY * math.log(most / games) / mean)
        win, draw = PRIOR_GAMES * kept * wins / total, PRIOR_GAMES * kept * draws / total
        loss = PRIOR_GAMES - win - draw
        weight = imported_cap / games if 0 < imported_cap < games else 1.0
        found[move] = Posterior(
            win + weight * imported[0] + played[0] + FORFEIT_WEIGHT * forfeited[0],
            draw + weight * imported[1] + played[1] + FORFEIT_WEIGHT * forfeited[1],
            loss + weight * imported[2] + played[2] + FORFEIT_WEIGHT * forfeited[2],
        )
    return found


def thinking_score(moves: Mapping[str, Evidence]) -> float:
    """What leaving the book here is worth.

    Results only lower it: against a far stronger opponent everything loses, and that is no
    reason to stay out of the book.
    """
    if THINKING not in moves:
        return THINKING_SCORE
    played = moves[THINKING].played
    points = PRIOR_GAMES * THINKING_SCORE + played.wins + played.draws / 2
    return min(THINKING_SCORE, points / (PRIOR_GAMES + played.games))
