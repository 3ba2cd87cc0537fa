"""How far a search is trusted. Its weight, and whether it may be replayed, both follow from it."""

import math
from collections.abc import Mapping

from uci_proxy.book.model.context import Context
from uci_proxy.book.model.params import ModelParams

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
