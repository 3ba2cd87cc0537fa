"""Who asks for a book move, against whom, and what search it would replace."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple, Self

ANYONE = 0
_VERSION = re.compile(r"[\s_(/-]+(?:v|rev|build)?[ .]?\d|[\s_(-]+(?:dev|beta|alpha)|(?<=[a-z])v?\d")
_WEAKENED = "(weakened)"


@lru_cache(maxsize=256)
def name_id(name: str) -> int:
    """A stored number for an opponent, whatever its case and spacing."""
    words = " ".join(name.casefold().split())
    return (zlib.crc32(words.encode(errors="replace")) >> 1) + 1 if words else ANYONE


@lru_cache(maxsize=256)
def engine_family(name: str) -> str:
    """The name up to its version, since a new version is the same engine."""
    return " ".join(_VERSION.split(name.casefold().strip())[0].split()) or "unnamed"


class Context(NamedTuple):
    opponent: int = ANYONE
    engine: str = ""
    """Its family; empty for any."""
    effort: int = 0

    @classmethod
    def of(cls, opponent: str, engine: str, effort: int, is_weakened: bool = False) -> Self:
        """A weakened engine replays none of its full-strength moves."""
        return cls(name_id(opponent), _WEAKENED if is_weakened else engine_family(engine), effort)


ANY_CONTEXT = Context()
