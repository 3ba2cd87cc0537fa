"""One scale for the size of a search, whatever limits it: roughly Stockfish's nodes."""

import itertools
import math
from collections.abc import Sequence

PER_MILLISECOND = 1000
UNLIMITED = 10**15
_MOVES_TO_GO = 30
_AT_DEPTH_0 = 150
_PER_PLY = 1.6
_DEEPEST = 50


def effort_at_depth(depth: int) -> int:
    return round(_AT_DEPTH_0 * _PER_PLY ** min(depth, _DEEPEST))


def depth_at_effort(effort: int) -> int:
    return max(1, round(math.log(effort / _AT_DEPTH_0, _PER_PLY)))


def effort_of(go: Sequence[str], white: bool) -> int:
    """`go` is the words of a go line."""
    numbers = {
        word: int(value)
        for word, value in itertools.pairwise(go)
        if value.isdecimal() and len(value) < 15
    }
    sizes = [UNLIMITED, numbers.get("nodes"), PER_MILLISECOND * numbers.get("movetime", 0)]
    if "depth" in numbers:
        sizes.append(effort_at_depth(numbers["depth"]))
    clock, increment = ("wtime", "winc") if white else ("btime", "binc")
    if clock in numbers:
        moves = min(numbers.get("movestogo") or _MOVES_TO_GO, _MOVES_TO_GO)
        share = PER_MILLISECOND * numbers[clock] // moves
        sizes.append(1 + share + PER_MILLISECOND * numbers.get(increment, 0))
    return min(filter(None, sizes))
