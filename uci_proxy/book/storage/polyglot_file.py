"""Look positions up in a Polyglot file where it lies."""

import bisect
import struct
from functools import cache

from uci_proxy.folders import theory_table
from uci_proxy.game.packed import unpack_move

ENTRY = struct.Struct(">QHHI")
"""The key, the move, its weight, and a field for learning that nobody agrees on."""


def weights_in(data: bytes, position: int) -> dict[str, int]:
    def key_at(index: int) -> bytes:
        return data[index * ENTRY.size : index * ENTRY.size + 8]

    key, count, found = position.to_bytes(8, signed=True), len(data) // ENTRY.size, {}
    index = bisect.bisect_left(range(count), key, key=key_at)
    while key_at(index) == key:
        _, move, weight, _ = ENTRY.unpack_from(data, index * ENTRY.size)
        found[unpack_move(move)] = weight
        index += 1
    return found


def theory_at(position: int) -> dict[str, int]:
    """How many games of the packaged table went on with each move, the commonest first."""
    return weights_in(_theory(), position)


@cache
def _theory() -> bytes:
    return theory_table().read_bytes()
