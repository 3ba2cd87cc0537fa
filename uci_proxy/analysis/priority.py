"""How much a position needs analysis, and how much it gets."""

from collections.abc import Mapping
from typing import NamedTuple

from uci_proxy.book.model.context import ANY_CONTEXT
from uci_proxy.book.model.evidence import Evidence
from uci_proxy.book.model.params import PARAMS
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import is_decided, posteriors, priors
from uci_proxy.book.model.trust import trust
from uci_proxy.game.search import Search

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


def need(moves: Mapping[str, Evidence], analysis: Search | None, base: int) -> Need:
    _, view = posteriors(moves, Policy(), ANY_CONTEXT, PARAMS)
    # How far even our best move has fallen short of the evaluation, as after a loss.
    tried = [own.stats.score for own in moves.values() if own.stats and own.is_listed]
    doubt = 1 + _DISAPPOINTMENT * max(0.0, (0.5 if view is None else view) - max(tried, default=1))
    # By what was asked for, since asking again for as much would bring no more.
    size = (analysis.asked or analysis.effort) if analysis else 0
    if not analysis or trust(size, base, PARAMS) <= PARAMS.least_trust:
        # A line for each imported move, or the analysis could only guess at the others.
        lines = max(len(priors(moves, Policy().frequency, 0, PARAMS)), FIRST_LINES)
        return Need(base, min(lines, _MOST_LINES), doubt)
    effort, lines = _DEEPENING * size, max(len(analysis.scores) + 1, FIRST_LINES)
    is_done = is_decided(view, PARAMS) or effort > _LARGEST * base
    urgency = 0 if is_done else doubt * _SECOND_LOOK * (base / effort) ** _DIMINISHING
    return Need(effort, min(lines, _MOST_LINES), urgency)
