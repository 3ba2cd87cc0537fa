"""One scale for the size of a search, whatever limits it: roughly Stockfish's nodes."""

import itertools
import math
from collections.abc import Sequence

PER_MILLISECOND = 1000
UNLIMITED = 10**15
MOVES_TO_GO = 30
_AT_DEPTH_0 = 150
_PER_PLY = 1.6
_DEEPEST = 50


def effort_at_depth(depth: int) -> int:
    return round(_AT_DEPTH_0 * _PER_PLY ** min(depth, _DEEPEST))


def depth_at_effort(effort: int) -> int:
    return max(1, round(math.log(effort / _AT_DEPTH_0, _PER_PLY)))


def effort_of(go: Sequence[str], white: bool, node_worth: int = 1) -> int:
    """`go` is the words of a go line. An engine with other nodes has other depths too."""
    numbers = {
        word: int(value)
        for word, value in itertools.pairwise(go)
        if value.isdecimal() and len(value) < 15
    }
    nodes, milliseconds = numbers.get("nodes", 0), numbers.get("movetime", 0)
    sizes = [UNLIMITED, node_worth * nodes, PER_MILLISECOND * milliseconds]
    if "depth" in numbers and node_worth == 1:
        sizes.append(effort_at_depth(numbers["depth"]))
    clock, increment = ("wtime", "winc") if white else ("btime", "binc")
    if clock in numbers:
        moves = min(numbers.get("movestogo") or MOVES_TO_GO, MOVES_TO_GO)
        share = PER_MILLISECOND * numbers[clock] // moves
        sizes.append(1 + share + PER_MILLISECOND * numbers.get(increment, 0))
    return min(filter(None, sizes))
