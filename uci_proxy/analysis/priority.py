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
REPLY_LINES = 4
_MOST_LINES = 5
_CHOICE_FROM = (0.01, 0.2)
"""A first analysis has one more line from each of these shares of the games on. Rarer positions
need no variety, and a second move there only halves the depth behind it."""
_DEEPENING = 4
_LARGEST = 256
_DIMINISHING = 1.4
"""A search's cost grows with its size, and its error falls with about the 0.4th power."""
_SECOND_LOOK = 0.2
_DISAPPOINTMENT = 20.0
_REPLY_SIZE, _REPLY_URGENCY = 1 / 3, 0.4
"""Predicting a reply pays only through the answers that follow, of which the likeliest is reached
in about half of the games."""


class Need(NamedTuple):
    effort: int
    lines: int
    urgency: float
    """The gain for the cost, in each game that comes here; 1 for a first analysis."""


def lines_for(reach: float) -> int:
    return 1 + sum(reach >= share for share in _CHOICE_FROM)


def need(
    moves: Mapping[str, Evidence], analysis: Search | None, base: int, lines: int = FIRST_LINES
) -> Need:
    """At our turn."""
    _, view = posteriors(moves, Policy(), ANY_CONTEXT, PARAMS)
    # How far even our best move has fallen short of the evaluation, as after a loss.
    tried = [own.stats.score for own in moves.values() if own.stats and own.is_listed]
    doubt = 1 + _DISAPPOINTMENT * max(0.0, (0.5 if view is None else view) - max(tried, default=1))
    size = max(map(_size, [analysis, *(own.search for own in moves.values())]))
    known = len(analysis.scores) if analysis else 0
    # A line for each imported move, or the analysis could only guess at the others; and one to
    # spare where moves have lost.
    imported = len(priors(moves, Policy().frequency, 0, PARAMS))
    lines = max(lines, imported, known, 1 + sum(own.is_losing for own in moves.values()))
    first = Need(base, min(lines, _MOST_LINES), doubt * (1 - trust(size, base, PARAMS)))
    effort = _DEEPENING * size
    is_done = not size or is_decided(view, PARAMS) or effort > _LARGEST * base
    urgency = 0 if is_done else doubt * _SECOND_LOOK * min(1, base / effort) ** _DIMINISHING
    if first.urgency > urgency or effort < base:
        return first
    return Need(effort, min(max(lines, known + (known < REPLY_LINES - 1)), _MOST_LINES), urgency)


def reply_need(analysis: Search | None, base: int, lines: int) -> Need:
    """At the opponent's turn, where up to `lines` moves can be had."""
    lines, size = min(lines, REPLY_LINES), _size(analysis)
    # It must be larger than what it replaces.
    effort = max(round(_REPLY_SIZE * base), 2 * size, 1)
    if (analysis and len(analysis.scores) >= lines) or effort > _LARGEST * base:
        return Need(effort, lines, 0.0)
    return Need(effort, lines, _REPLY_URGENCY * min(1, base / effort))


def _size(analysis: Search | None) -> int:
    """Also by what was asked for, since asking again for as much would bring no more."""
    return max(analysis.asked, analysis.effort) if analysis else 0
