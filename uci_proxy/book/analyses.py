"""The engine analyses that a book holds: the largest one for each position."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from uci_proxy.book.occasion import name_id
from uci_proxy.book.store import Book
from uci_proxy.game.analysis import Analysis
from uci_proxy.game.line import Line


class Scores(NamedTuple):
    engine: int
    effort: int
    depth: int
    cps: dict[str, int]


def scores_at(book: Book, position: int) -> Scores | None:
    row = book.db.execute(
        "SELECT engine, effort, depth, scores FROM analysis WHERE position = ?", (position,)
    ).fetchone()
    return Scores(name_id(row[0]), row[1], row[2], json.loads(row[3])) if row else None


def count_analyses(book: Book) -> int:
    [(count,)] = book.db.execute("SELECT count(*) FROM analysis")
    return int(count)


def all_analyses(book: Book) -> Iterator[tuple[int, Analysis]]:
    for position, engine, effort, depth, scores, fen, chess960, moves in book.db.execute(
        "SELECT * FROM analysis"
    ):
        line = Line(fen, tuple(moves.split()), bool(chess960))
        yield position, Analysis(line, engine, effort, depth, json.loads(scores))


def put_analysis(book: Book, position: int, analysis: Analysis) -> bool:
    """False if the book has a larger one. Ties fall the same way in any order."""
    (fen, moves, chess960), engine, effort, depth, scores = analysis
    text = json.dumps(scores, separators=(",", ":"))
    return bool(
        book.db.execute(
            "INSERT INTO analysis VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " (engine, effort, depth, scores, fen, chess960, moves) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)"
            " WHERE (?3, ?4, ?5, ?2, ?8) > (effort, depth, scores, engine, moves)",
            (position, engine, effort, depth, text, fen, chess960, " ".join(moves)),
        ).rowcount
    )
