"""How likely a player is to choose each move, after Regan and Biswas. See docs/depth.md."""

import math
from collections.abc import Mapping
from typing import NamedTuple


class Skill(NamedTuple):
    sensitivity: float
    """The loss, in expected score, that makes a move e times rarer than the best one."""
    consistency: float
    """The higher, the faster still worse moves die out."""

    def rarity(self, gap: float) -> float:
        """The logarithm of how many times rarer than the best move a move is."""
        return math.pow(gap / self.sensitivity, self.consistency) if gap > 0 else 0.0

    def chances(self, gaps: Mapping[str, float]) -> dict[str, float]:
        """One of the gaps must be 0."""
        weights = {move: math.exp(-self.rarity(gap)) for move, gap in gaps.items()}
        total = sum(weights.values())
        return {move: weight / total for move, weight in weights.items()}


USUAL_SKILL = Skill(0.02, 0.8)
"""Of a quick search, judged by a deep one. A fit starts from it."""
AT_OWN_DEPTH = Skill(0.015, 0.6)
"""Of a search, judged by the values at its own depth."""
