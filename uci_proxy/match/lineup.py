"""Seat the books and engines that the user named."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from uci_proxy.book.policy import Policy
from uci_proxy.book.store import is_sqlite
from uci_proxy.errors import UserError
from uci_proxy.folders import starter_book, typed_path
from uci_proxy.match.setup import Adjudication, Growth, Limits, Setup, Side
from uci_proxy.match.train import LEARNER

NO_BOOK = "none"
STARTER = "starter"


@dataclass(frozen=True)
class Conditions:
    limits: Limits
    adjudication: Adjudication = field(default_factory=Adjudication)
    engine: str = ""
    options: dict[str, str] = field(default_factory=dict)
    opponents: Sequence[str] = ()
    """Each a book, or an engine's command."""
    opponent_book: str = NO_BOOK
    opponent_options: dict[str, str] = field(default_factory=dict)
    opponent_depth: int = 0


class _Lineup:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self.sides: list[Side] = []
        self.books: dict[str, Path] = {}

    def seat(
        self, name: str, book: str | None, policy: Policy, growth: Growth | None = None
    ) -> None:
        conditions = self._conditions
        self.sides.append(Side(name, book, policy, conditions.engine, conditions.options, growth))

    def shelve(self, text: str) -> str | None:
        """The name under which workers know this book."""
        if text.lower() == NO_BOOK:
            return None
        path = starter_book() if text.lower() == STARTER else typed_path(text)
        known = [name for name, other in self.books.items() if other == path]
        name = known[0] if known else f"book{len(self.books)}"
        self.books[name] = path
        return name

    def seat_opponents(self) -> None:
        conditions = self._conditions
        for text in conditions.opponents:
            name = f"Opponent ({Path(text).name})"
            if _is_book(text):
                engine, book = conditions.engine, text
                options = conditions.options | conditions.opponent_options
            else:
                engine, book, options = text, conditions.opponent_book, conditions.opponent_options
            depth = conditions.opponent_depth
            self.sides.append(Side(name, self.shelve(book), Policy(), engine, options, depth=depth))

    def setup(self, rounds: Sequence[tuple[tuple[int, int], ...]]) -> Setup:
        conditions = self._conditions
        return Setup(tuple(self.sides), conditions.limits, conditions.adjudication, tuple(rounds))


def _is_book(text: str) -> bool:
    named = text.lower() in (NO_BOOK, STARTER) or text.lower().endswith((".sqlite", ".db"))
    return named or is_sqlite(typed_path(text))


def comparison_lineup(
    books: tuple[str, str], policies: tuple[Policy, Policy], conditions: Conditions
) -> tuple[Setup, dict[str, Path]]:
    if len(conditions.opponents) > 1:
        raise UserError("a test has one --opponent at most. Leave the others out.")
    lineup = _Lineup(conditions)
    for letter, text, policy in zip("AB", books, policies, strict=True):
        lineup.seat(f"{letter} ({Path(text).name})", lineup.shelve(text), policy)
    lineup.seat_opponents()
    return lineup.setup([((0, 2), (1, 2)) if conditions.opponents else ((0, 1),)]), lineup.books


def training_lineup(
    policy: Policy, growth: Growth, conditions: Conditions
) -> tuple[Setup, dict[str, Path]]:
    """The learner meets each opponent in turn, or itself if there is none."""
    lineup = _Lineup(conditions)
    lineup.seat("Learner", LEARNER, policy, growth)
    lineup.seat_opponents()
    if not conditions.opponents:
        lineup.seat("Learner 2", LEARNER, policy, growth)
    return lineup.setup([((0, side),) for side in range(1, len(lineup.sides))]), lineup.books
