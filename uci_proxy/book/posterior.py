"""From a position's counts to a Dirichlet posterior over each move's win, draw and loss."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from uci_proxy.book.evidence import THINKING, Evidence, Mark

PRIOR_GAMES = 40.0
"""Sound moves differ by a few per cent, so a handful of games must count for little."""
RARITY_PENALTY = 0.025
"""Score taken off the prior for each factor of e by which a move is rarer than the main one."""
FORFEIT_WEIGHT = 0.1
THINKING_SCORE = 0.35
"""A book move that is expected to score less is no better than the engine's own choice."""
_NEUTRAL = (6.0, 8.0, 6.0)
_SMALLEST_SHARE = 0.02
_BAN, _PREFER = Mark.BAN.value, Mark.PREFER.value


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
    """For the moves that may be played: the preferred ones, or else the common enough ones."""
    wins, draws, losses = _NEUTRAL
    most, heaviest, preferred = 0, 0.0, False
    for (won, drawn, lost), _, _, weight, mark in moves.values():
        wins, draws, losses = wins + won, draws + drawn, losses + lost
        if mark != _BAN:
            most, heaviest = max(most, won + drawn + lost), max(heaviest, weight)
            preferred |= mark == _PREFER
    total = wins + draws + losses
    mean = (wins + draws / 2) / total
    found = {}
    for move, (imported, played, forfeited, weight, mark) in moves.items():
        games = imported.games
        popularity = float(mark == _PREFER)
        if not preferred and mark != _BAN:
            popularity = max(games and games / most, weight and weight / heaviest)
        if not popularity or popularity < frequency:
            continue
        # A rare move keeps the position's ratio of wins to draws, and loses more often.
        kept = max(_SMALLEST_SHARE, 1 + RARITY_PENALTY * math.log(popularity) / mean)
        win, draw = PRIOR_GAMES * kept * wins / total, PRIOR_GAMES * kept * draws / total
        loss = PRIOR_GAMES - win - draw
        share = imported_cap / games if 0 < imported_cap < games else 1.0
        found[move] = Posterior(
            win + share * imported[0] + played[0] + FORFEIT_WEIGHT * forfeited[0],
            draw + share * imported[1] + played[1] + FORFEIT_WEIGHT * forfeited[1],
            loss + share * imported[2] + played[2] + FORFEIT_WEIGHT * forfeited[2],
        )
    return found


def is_better_to_think(moves: Mapping[str, Evidence], known: Mapping[str, Posterior]) -> bool:
    """A preferred move is played whatever it scores."""
    bar = _thinking_score(moves)
    return not any(known[move].score >= bar or moves[move].mark == _PREFER for move in known)


def _thinking_score(moves: Mapping[str, Evidence]) -> float:
    """What leaving the book here is worth.

    Results only lower it: against a far stronger opponent everything loses, and that is no
    reason to stay out of the book.
    """
    if THINKING not in moves:
        return THINKING_SCORE
    played = moves[THINKING].played
    points = PRIOR_GAMES * THINKING_SCORE + played.wins + played.draws / 2
    return min(THINKING_SCORE, points / (PRIOR_GAMES + played.games))
