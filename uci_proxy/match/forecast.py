"""How long a match will take on this machine."""

import statistics

from uci_proxy.match.rehearsal import Rehearsal
from uci_proxy.match.setup import Setup

_MOVES = 70
"""Of each side in a full game."""
_CLOCK_SHARE_A_MOVE = 0.035
"""Engines spend about this much of their remaining time on a move."""
_OWN_SECONDS_A_MOVE = 0.0005


def game_seconds(setup: Setup, rehearsal: Rehearsal) -> float | None:
    """The mean over a match's games; None where nothing tells."""
    full = _seconds(setup, rehearsal, min(_MOVES, setup.adjudication.max_moves))
    if not setup.judging or full is None:
        return full
    judged = min(_seconds(setup, rehearsal, setup.judging.ply // 2) or full, full)
    return judged + setup.judging.play_out * (full - judged)


def _seconds(setup: Setup, rehearsal: Rehearsal, moves: int) -> float | None:
    limits, sides = (
        setup.limits,
        [side for round_ in setup.rounds for pair in round_ for side in pair],
    )
    if control := limits.clock:
        periods = moves / control.moves if control.moves else 1 - (1 - _CLOCK_SHARE_A_MOVE) ** moves
        times = [periods * control.seconds + moves * control.increment] * len(sides)
    elif limits.movetime:
        times = [moves * limits.movetime / 1000] * len(sides)
    elif any(rehearsal.search_seconds):
        times = [moves * (rehearsal.search_seconds[side] or 0) for side in sides]
    else:
        return None
    mean = statistics.fmean(own * setup.sides[i].odds for own, i in zip(times, sides, strict=True))
    return 2 * (mean + moves * _OWN_SECONDS_A_MOVE)
