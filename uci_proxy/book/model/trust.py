"""How far a search is trusted. Its weight, and whether it may be replayed, both follow from it."""

import math
from collections.abc import Mapping

from uci_proxy.book.model.context import Context
from uci_proxy.book.model.params import ModelParams
from uci_proxy.game.search import Search
from uci_proxy.uci.effort import effort_at_depth

ANALYSIS = ""
"""In place of an engine's family: the user chose that engine to search for any other."""


def trust(effort: float, replaced: float, params: ModelParams) -> float:
    """The weight of one search, as a multiple of another's."""
    return math.pow(effort / replaced, params.trust_power) if replaced else math.inf


def search_games(effort: float, params: ModelParams) -> float:
    """Its weight in games."""
    return params.unit_games * trust(effort or params.unit_effort, params.unit_effort, params)


def stands_in(kept: Mapping[str, int], context: Context, params: ModelParams) -> bool:
    """Whether a move may replace the search that is asked for. `kept` has its efforts by engine."""
    for engine, effort in kept.items():
        is_ours = engine in (ANALYSIS, context.engine) or not context.engine
        if is_ours and trust(effort, context.effort, params) >= params.least_trust:
            return True
    return False


def sequel_effort(search: Search, effort: int) -> int:
    """How much of `effort` stands behind the move two plies down the search's best line."""
    share = effort_at_depth(max(0, search.depth - 2)) / max(1, effort_at_depth(search.depth))
    return round(share * effort / len(search.scores))


def saved_move_worth(context: Context, params: ModelParams) -> float:
    """The more time there is, the less a part of it is worth."""
    return params.saved_move * min(1.0, trust(params.saved_effort, context.effort, params))
