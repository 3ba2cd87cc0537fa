"""The settings by which book moves are chosen. docs/evidence.md has the defaults' measurements."""

from typing import NamedTuple


class Policy(NamedTuple):
    """Shares and scores are fractions here; the UCI options give them per mille."""

    depth: int = 40
    tolerance: float = 0.02
    contempt: float = 0.0
    frequency: float = 0.05
    imported_cap: int = 100
    traps: bool = False
    trap_depth: int = 5
    """How deep an opponent looks that has no stored profile."""
