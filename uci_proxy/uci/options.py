"""Option declarations, as a handshake carries them."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

EMPTY = "<empty>"
SILENT_READY_SECONDS = 2.0
"""After this long without `readyok`, a second `uci` tells a busy engine from a silent one."""
_DECLARATION = re.compile(r"\s*option\s+name\s+(.+?)\s+(type\s+(\S+).*)")
_RANGE = re.compile(r"\smin\s+(-?\d+)\s+max\s+(-?\d+)(?:\s|$)")
_DEFAULT = re.compile(r"\sdefault\s+(\S+)")
_BOOK_SWITCH = re.compile(
    r"(?:(?:use|own|enable|engine|internal|opening|polyglot)[ _]?)*book(?:[ _]?(?:enabled?|\d))?",
    re.IGNORECASE,
)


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

    @property
    def default(self) -> str:
        """Its first word."""
        found = _DEFAULT.search(self.details)
        return found[1] if found else ""

    @property
    def is_book_switch(self) -> bool:
        return self.kind == "check" and bool(_BOOK_SWITCH.fullmatch(self.name))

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
        # Hosts send defaults back, and some engines declare one outside its own range.
        if text and text == self.default:
            return
        if self.kind == "check" and text.lower() not in ("true", "false"):
            raise ValueError("it takes true or false")
        if self.limits:
            low, high = self.limits
            if not re.fullmatch(r"[-+]?[0-9]{1,20}", text) or not low <= int(text) <= high:
                raise ValueError(f"it takes a whole number from {low} to {high}")

    def allows(self, value: str | None) -> bool:
        try:
            self.check(value)
        except ValueError:
            return False
        return True


class Handshake:
    """What an engine says about itself before `uciok`."""

    def __init__(self) -> None:
        self.name = self.author = ""
        self.options: dict[str, Declaration] = {}
        """By lower-case name, since option names ignore case."""

    @property
    def most_lines(self) -> int:
        declared = self.options.get("multipv")
        return declared.limits[1] if declared and declared.limits else 1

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


def starting_values(handshake: Handshake, chosen: Mapping[str, str]) -> dict[str, str]:
    """What a fresh engine is told: its own book off, and those chosen values that it takes."""
    options = handshake.options
    values = {own.name: "false" for own in options.values() if own.is_book_switch}
    for name, value in chosen.items():
        if (declared := options.get(name.lower())) and declared.allows(value):
            values[declared.name] = value
    return values


def refused_values(handshake: Handshake, chosen: Mapping[str, str]) -> list[str]:
    declared = {name: handshake.options.get(name.lower()) for name in chosen}
    return [name for name, own in declared.items() if not own or not own.allows(chosen[name])]


STAND_IN_NAME = "built-in stand-in"
_LEVELS = ("skill level", "skill", "strength")
WEAKENING = (*_LEVELS, "uci_limitstrength")


def is_weakened(handshake: Handshake, value_of: Callable[[str], str]) -> bool:
    """Whether it plays below a real engine's full strength. Names are in lower case."""
    levels = ((handshake.options.get(name), value_of(name).strip()) for name in _LEVELS)
    return (
        handshake.name == STAND_IN_NAME
        or value_of("uci_limitstrength").lower() == "true"
        or any(
            declared and declared.limits and level not in ("", str(declared.limits[1]))
            for declared, level in levels
        )
    )
