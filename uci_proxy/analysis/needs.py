"""How much a position needs analysis, and how much it gets."""

from collections.abc import Mapping
from typing import NamedTuple

from uci_proxy.book.analyses import Scores
from uci_proxy.book.evidence import THINKING, Evidence
from uci_proxy.book.policy import Policy
from uci_proxy.book.posterior import is_decided, priors

FIRST_LINES = 2
_MOST_LINES = 5
_DEEPENING = 4
_LARGEST = 256
_DIMINISHING = 1.4
"""A search's cost grows with its size, and its error falls with about the 0.4th power."""
_SECOND_LOOK = 0.2
_DISAPPOINTMENT = 20.0


class Need(NamedTuple):
    effort: int
    lines: int
    urgency: float
    """The gain for the cost, in each game that comes here; 1 for a first analysis."""


def need(moves: Mapping[str, Evidence], analysis: Scores | None, base: int) -> Need:
    doubt = 1 + _DISAPPOINTMENT * _disappointment(moves)
    if not analysis or _DEEPENING * analysis.effort <= base:
        # A line for each imported move, or the analysis could only guess at the others.
        lines = max(len(priors(moves, Policy().frequency, 0)), FIRST_LINES)
        return Need(base, min(lines, _MOST_LINES), doubt)
    effort, lines = _DEEPENING * analysis.effort, max(len(analysis.cps) + 1, FIRST_LINES)
    is_done = is_decided(moves) or effort > _LARGEST * base
    urgency = 0 if is_done else doubt * _SECOND_LOOK * (base / effort) ** _DIMINISHING
    return Need(effort, min(lines, _MOST_LINES), urgency)


def _disappointment(moves: Mapping[str, Evidence]) -> float:
    """How far even our best move has fallen short of the evaluation, as after a loss."""
    thinking = moves[THINKING].experience if THINKING in moves else None
    tried = [own.experience.score for own in moves.values() if own.experience and own.is_listed]
    return max(0.0, (thinking.score if thinking else 0.5) - max(tried, default=1.0))
