"""Option declarations, as a handshake carries them."""

import re
from collections.abc import Callable
from typing import NamedTuple

EMPTY = "<empty>"
_DECLARATION = re.compile(r"\s*option\s+name\s+(.+?)\s+(type\s+(\S+).*)")
_RANGE = re.compile(r"\smin\s+(-?\d+)\s+max\s+(-?\d+)(?:\s|$)")


class Declaration(NamedTuple):
    name: str
    kind: str
    details: str
    """Everything from `type` on, as the engine wrote it."""

    @classmethod
    def parse(cls, line: str) -> "Declaration | None":
        found = _DECLARATION.match(line)
        return cls(" ".join(found[1].split()), found[3], found[2]) if found else None

    def line(self) -> str:
        return f"option name {self.name} {self.details}"

    @property
    def limits(self) -> tuple[int, int] | None:
        found = _RANGE.search(self.details) if self.kind == "spin" else None
        return (int(found[1]), int(found[2])) if found else None

    def with_default(self, value: str) -> "Declaration":
        # A string's default runs to the end of the line; others end at the next keyword.
        end = r"$" if self.kind == "string" else r"(?=\s+(?:min|max|var)\s|\s*$)"
        details = re.sub(
            rf"\bdefault\b.*?{end}", lambda _: f"default {value or EMPTY}", self.details, count=1
        )
        return self._replace(details=details)

    def check(self, value: str | None) -> None:
        """Raise ValueError, saying what is allowed, unless the option can take `value`."""
        text = (value or "").strip()
        if self.kind == "check" and text.lower() not in ("true", "false"):
            raise ValueError("it takes true or false")
        if self.limits:
            low, high = self.limits
            if not re.fullmatch(r"[-+]?[0-9]{1,20}", text) or not low <= int(text) <= high:
                raise ValueError(f"it takes a whole number from {low} to {high}")


class Handshake:
    """What an engine says about itself before `uciok`."""

    def __init__(self) -> None:
        self.name = self.author = ""
        self.options: dict[str, Declaration] = {}
        """By lower-case name, since option names ignore case."""

    def read(self, line: str) -> bool:
        """Take in a line; False if it is no part of a handshake."""
        match line.split(None, 2):
            case ["id", "name", name]:
                self.name = name.strip()
            case ["id", "author", author]:
                self.author = author.strip()
            case _:
                declaration = Declaration.parse(line)
                if not declaration:
                    return False
                self.options[declaration.name.lower()] = declaration
        return True


WEAKENING = ("skill level", "uci_limitstrength")


def is_weakened(handshake: Handshake, value_of: Callable[[str], str]) -> bool:
    """Whether its options ask the engine to play below its strength. Names are in lower case."""
    level, is_limited = map(value_of, WEAKENING)
    skill = handshake.options.get(WEAKENING[0])
    is_lowered = skill and level and f" max {level} " not in f"{skill.details} "
    return bool(is_lowered) or is_limited.lower() == "true"
