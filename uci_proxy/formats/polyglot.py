"""Polyglot books, in and out."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

import numpy as np

from uci_proxy.book.storage.imports import BorrowedRow, weighted
from uci_proxy.errors import UserError
from uci_proxy.game.packed import pack_move, unpack_move

_ENTRY = np.dtype([("key", ">u8"), ("move", ">u2"), ("weight", ">u2"), ("learn", ">u4")])
_FULL_WEIGHT = 10_000
_BATCH = 100_000


def is_polyglot(path: Path) -> bool:
    return path.suffix.lower() == ".bin"


def read_polyglot(path: Path) -> Iterator[BorrowedRow]:
    """Weight 0 means "do not play", and key 0 holds some programs' headers; both are left out."""
    size = path.stat().st_size
    if not size or size % _ENTRY.itemsize:
        raise UserError(
            f"{path} is not a whole Polyglot book: it has {size} bytes. Fetch it again."
        )
    entries = np.fromfile(path, _ENTRY)
    entries = entries[(entries["key"] != 0) & (entries["weight"] > 0) & (entries["move"] > 0)]
    keys = entries["key"].astype(np.uint64)
    # Text of the right length would pass for a book, but for its order and its moves.
    if np.any(keys[1:] < keys[:-1]) or np.any(entries["move"] >> 12 > 4) or not _is_binary(entries):
        raise UserError(f"{path} is not a Polyglot book with playable moves. Check the file.")
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    heaviest = np.maximum.reduceat(entries["weight"], starts)
    shares = entries["weight"] / np.repeat(heaviest, np.diff(np.r_[starts, len(keys)]))
    for start in range(0, len(keys), _BATCH):
        part = slice(start, start + _BATCH)
        moves = map(unpack_move, entries["move"][part].tolist())
        yield from map(weighted, keys[part].view(np.int64).tolist(), moves, shares[part].tolist())


def _is_binary(entries: np.ndarray) -> bool:
    return not entries[:64].tobytes().isascii()


def write_polyglot(positions: Iterable[tuple[int, Mapping[str, float]]], file: IO[bytes]) -> int:
    """`positions` must come by unsigned key, each with its moves' probabilities."""
    written = 0
    for position, chances in positions:
        entries = [
            (position % 2**64, pack_move(move), weight, 0)
            for move in sorted(chances, key=chances.__getitem__, reverse=True)
            if (weight := round(_FULL_WEIGHT * chances[move]))
        ]
        file.write(np.array(entries, _ENTRY).tobytes())
        written += len(entries)
    return written
