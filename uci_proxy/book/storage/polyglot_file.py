"""Look positions up in a Polyglot file where it lies."""

import bisect
import io
import itertools
import struct
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import IO

from uci_proxy.folders import theory_table
from uci_proxy.game.packed import unpack_move

ENTRY = struct.Struct(">QHHI")
"""The key, the move, its weight, and a field for learning that nobody agrees on."""
_SIGNED_ENTRY = struct.Struct(">qHHI")
_NEIGHBOURS = 64
"""Entries on either side that are read too, since real books are slightly out of order."""


def weights_in(file: IO[bytes], position: int) -> dict[str, int]:
    """Weight 0 means "do not play", so such a move is left out."""

    def read(index: int, size: int) -> bytes:
        file.seek(index * ENTRY.size)
        return file.read(size)

    key, count = position.to_bytes(8, signed=True), file.seek(0, io.SEEK_END) // ENTRY.size
    index = bisect.bisect_left(range(count), key, key=lambda index: read(index, 8))
    first, end = max(0, index - _NEIGHBOURS), min(index + _NEIGHBOURS, count)
    if key not in (near := read(first, (end - first) * ENTRY.size)):
        return {}
    entries = _SIGNED_ENTRY.iter_unpack(near)
    return {unpack_move(move): size for own, move, size, _ in entries if own == position and size}


def positions_in(file: IO[bytes]) -> Iterator[int]:
    while len(entry := file.read(ENTRY.size)) == ENTRY.size:
        yield _SIGNED_ENTRY.unpack(entry)[0]


def theory_at(position: int) -> dict[str, int]:
    """How many games of the packaged table went on with each move, the commonest first."""
    return weights_in(io.BytesIO(_theory()), position)


def all_theory() -> Iterator[tuple[int, dict[str, int]]]:
    for position, entries in itertools.groupby(_SIGNED_ENTRY.iter_unpack(_theory()), itemgetter(0)):
        yield position, {unpack_move(move): games for _, move, games, _ in entries}


@cache
def _theory() -> bytes:
    return theory_table().read_bytes()
