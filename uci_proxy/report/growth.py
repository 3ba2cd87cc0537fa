"""What `book grow` or `book prepare` has changed, and what we now play against whom."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import chess

from uci_proxy.book.choose.prospects import Prospect, Prospects, repertoire_of
from uci_proxy.book.choose.usual import Opponent
from uci_proxy.book.model.context import ANYONE, Context
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools.opening_names import name_of
from uci_proxy.report.tables import Table

_LINES, _HOLES = 3, 10
_NOTICEABLE = 0.1
"""A line has changed if its share of the games has moved by so much."""


class Outlook(NamedTuple):
    opponent: Opponent
    book_moves: float
    lines: list[Prospect]

    @property
    def name(self) -> str:
        return self.opponent.name or "strangers"


def outlooks(
    book: Book, policy: Policy, context: Context, opponents: Sequence[Opponent]
) -> list[Outlook]:
    found = []
    for own in opponents:
        prospects = Prospects(book, policy, context._replace(opponent=own.id), own.starts)
        lines = [line for color in chess.COLORS for line in prospects.main_lines(color)]
        found.append(Outlook(own, prospects.book_moves(), lines))
    return found


class Scouting(NamedTuple):
    repertoire: list[Prospect]
    holes: list[Prospect]

    @classmethod
    def of(cls, book: Book, policy: Policy, context: Context, opponent: int) -> "Scouting":
        return cls(
            [own for color in chess.COLORS for own in repertoire_of(book, opponent, color, 6)],
            Prospects(book, policy, context._replace(opponent=opponent)).holes(_HOLES),
        )


class Section(NamedTuple):
    title: str
    lines: list[Prospect]
    is_theirs: bool = False
    """The shares are of the opponent's games, and not of ours."""


class GrowthReport(NamedTuple):
    context: Context
    before: list[Outlook]
    after: list[Outlook]
    scouting: Scouting | None = None

    @classmethod
    def of(cls, context: Context, before: list[Outlook], after: list[Outlook]) -> "GrowthReport":
        """An opponent without an outlook `before` has that of the strangers."""
        earlier = {own.opponent.id: own for own in before}
        paired = [earlier.get(own.opponent.id) or earlier[ANYONE] for own in after]
        return cls(context, paired, after)

    @property
    def forecast(self) -> Table:
        rows = [
            [now.name, f"{now.opponent.share:.0%}", *(f"{o.book_moves:.1f}" for o in (was, now))]
            for was, now in zip(self.before, self.after, strict=True)
        ]
        title = f"Book moves a game to expect, for {self.context.in_words()}"
        return Table(title, ("Against", ">Games", ">Before", ">After"), rows)

    @property
    def sections(self) -> list[Section]:
        if not self.scouting:
            return [
                Section(f"{title} against {now.name}", lines)
                for was, now in zip(self.before, self.after, strict=True)
                for title, lines in (
                    ("Lines that changed", _changed(was, now)),
                    ("What we played before", _changed(now, was)),
                )
                if lines
            ]
        [own] = self.after
        return [
            Section(f"What we play against {own.name}", _likeliest(own.lines)),
            Section(f"What {own.name} plays", self.scouting.repertoire, is_theirs=True),
            Section("Where the book still has no answer", self.scouting.holes),
        ]

    def tables(self) -> list[Table]:
        tables = list(map(_table, self.sections))
        return [*tables, self.forecast] if self.scouting else [self.forecast, *tables]

    def as_json(self) -> dict[str, object]:
        opponents = [
            {"name": now.opponent.name or None, "share": now.opponent.share}
            | {"book_moves": {"before": was.book_moves, "after": now.book_moves}}
            | {"changed_lines": _lines_json(_changed(was, now))}
            | {"earlier_lines": _lines_json(_changed(now, was))}
            for was, now in zip(self.before, self.after, strict=True)
        ]
        parts = self.scouting._asdict() if self.scouting else {}
        parts |= {"lines": _likeliest(self.after[0].lines)} if self.scouting else {}
        lists: dict[str, object] = {name: _lines_json(own) for name, own in parts.items()}
        return {"tc": self.context.clock or None, "opponents": opponents} | lists


def _likeliest(lines: list[Prospect]) -> list[Prospect]:
    return [own for c in chess.COLORS for own in [o for o in lines if o.color == c][:_LINES]]


def _changed(other: Outlook, shown: Outlook) -> list[Prospect]:
    """The main lines of `shown` that `other` lacks, or plays otherwise."""
    others = {(own.line, own.color): own for own in other.lines}

    def differs(own: Prospect) -> bool:
        same = others.get((own.line, own.color))
        return not same or same.onward != own.onward or abs(same.share - own.share) >= _NOTICEABLE

    return list(filter(differs, _likeliest(shown.lines)))


def _lines_json(lines: list[Prospect]) -> list[dict[str, object]]:
    return [
        {"color": chess.COLOR_NAMES[own.color], "share": own.share, "line": own.line.san()}
        | {"goes_on": own.goes_on, **name_of(own.line)._asdict()}
        for own in lines
    ]


def _table(section: Section) -> Table:
    goes_on = any(own.onward for own in section.lines)
    whose = ("It is", ">Its games") if section.is_theirs else ("We are", ">Our games")
    rows = [
        [
            chess.COLOR_NAMES[own.color != section.is_theirs].title(),
            f"{own.share:.1%}",
            own.line.san() or "(start)",
            own.goes_on if goes_on else name_of(own.line),
        ]
        for own in section.lines
    ]
    return Table(
        section.title, (*whose, "Line", "Most often goes on" if goes_on else "Opening"), rows
    )


def write_growth(out: Path, report: GrowthReport, work: str, like: Path) -> None:
    from uci_proxy.report.pages import render, write_page

    write_page(out, render("growth", report=report, work=work, name=like.name), like)
