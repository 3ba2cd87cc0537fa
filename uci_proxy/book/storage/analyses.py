"""The engine analyses that a book holds: the largest one for each position."""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

from uci_proxy.book.storage.store import Book
from uci_proxy.game.line import Line
from uci_proxy.game.search import Analysis, Search


def _search(row: Sequence[Any]) -> Search:
    return Search(row[1], row[2], row[3], json.loads(row[4]), *row[8:10])


def analysis_at(book: Book, position: int) -> Search | None:
    row = book.db.execute("SELECT * FROM analysis WHERE position = ?", (position,)).fetchone()
    return _search(row) if row else None


def all_analyses(book: Book) -> Iterator[tuple[int, Analysis]]:
    for row in book.db.execute("SELECT * FROM analysis"):
        line = Line(row[5], tuple(row[7].split()), bool(row[6]))
        yield row[0], Analysis(line, _search(row), row[10])


def put_analysis(book: Book, position: int, analysis: Analysis) -> bool:
    """False if the book has a larger one. Ties fall the same way in any order."""
    (fen, moves, chess960), (engine, effort, depth, scores, nodes, asked, _), made = analysis
    made = round(time.time() if made is None else made)
    text = json.dumps(scores, separators=(",", ":"))
    taken = book.db.execute(
        "INSERT INTO analysis VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?) ON CONFLICT DO UPDATE SET"
        " (engine, effort, depth, scores, fen, chess960, moves, nodes, made)"
        " = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
        " WHERE (?3, ?4, ?5, ?2, ?8) > (effort, depth, scores, engine, moves)",
        (position, engine, effort, depth, text, fen, chess960, " ".join(moves), nodes, made),
    ).rowcount
    # Also for one that ended early, or it would be asked for again and again.
    asking = "UPDATE analysis SET asked = ?2 WHERE position = ?1 AND asked < ?2"
    book.db.execute(asking, (position, asked))
    return bool(taken)
