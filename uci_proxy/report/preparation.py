"""What `book prepare` has found: the opponent's repertoire, our lines, and the holes."""

from pathlib import Path
from typing import NamedTuple

import chess

from uci_proxy.book.choose.prospects import Prospect, Prospects, repertoire_of
from uci_proxy.book.model.context import Context, name_id
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools.opening_names import name_of
from uci_proxy.report.tables import Table

_LINES, _HOLES = 6, 10


class Preparation(NamedTuple):
    opponent: str
    repertoire: list[Prospect]
    lines: list[Prospect]
    holes: list[Prospect]

    @property
    def parts(self) -> dict[str, list[Prospect]]:
        return {
            f"What {self.opponent} plays": self.repertoire,
            "Our lines": self.lines,
            "Where the book still has no answer": self.holes,
        }

    def tables(self) -> list[Table]:
        headings = ("We are", ">Games", "Line", "Opening")
        return [Table(title, headings, list(map(_row, own))) for title, own in self.parts.items()]

    def as_json(self) -> dict[str, object]:
        return {
            name: [
                {"color": chess.COLOR_NAMES[color], "share": share, "line": line.san()}
                | name_of(line)._asdict()
                for line, color, share in getattr(self, name)
            ]
            for name in self._fields[1:]
        }


def _row(own: Prospect) -> list[object]:
    color = chess.COLOR_NAMES[own.color].title()
    return [color, f"{own.share:.1%}", own.line.san() or "(start)", name_of(own.line)]


def preparation_report(book: Book, name: str, policy: Policy) -> Preparation:
    prospects = Prospects(book, policy, Context(opponent := name_id(name)))
    return Preparation(
        name,
        [own for color in chess.COLORS for own in repertoire_of(book, opponent, color, _LINES)],
        [own for color in chess.COLORS for own in prospects.main_lines(color, _LINES)],
        prospects.holes(_HOLES),
    )


def write_preparation(out: Path, report: Preparation, like: Path) -> None:
    from uci_proxy.report.pages import render, write_page

    write_page(out, render("preparation", report=report), like)
