"""Who asks for a book move, against whom, and what search it would replace."""

import zlib
from functools import lru_cache
from typing import NamedTuple

ANYONE = 0


@lru_cache(maxsize=256)
def name_id(name: str) -> int:
    """A stored number for an engine or an opponent, whatever its case and spacing."""
    words = " ".join(name.casefold().split())
    return (zlib.crc32(words.encode(errors="replace")) >> 1) + 1 if words else ANYONE


class Occasion(NamedTuple):
    opponent: int = ANYONE
    engine: int = ANYONE
    effort: int = 0


ANY_OCCASION = Occasion()
