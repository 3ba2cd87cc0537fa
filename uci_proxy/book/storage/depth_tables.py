"""The values by depth that a book holds: the deepest table for each position."""

import json
from collections.abc import Iterator
from typing import Any

from uci_proxy.book.storage.store import Book
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.line import Line

_TABLE = "engine, scores, sequels, fen, chess960, moves"


def _table(row: tuple[Any, ...]) -> DepthTable:
    engine, scores, sequels, fen, chess960, moves = row
    onward = {move: tuple(text.split()) for move, text in json.loads(sequels).items()}
    line = Line(fen, tuple(moves.split()), bool(chess960))
    return DepthTable(line, engine, json.loads(scores), onward)


def depths_at(book: Book, position: int) -> DepthTable | None:
    row = book.db.execute(f"SELECT {_TABLE} FROM depths WHERE position = ?", (position,)).fetchone()
    return _table(row) if row else None


def all_depths(book: Book) -> Iterator[tuple[int, DepthTable]]:
    rows = book.db.execute(f"SELECT position, {_TABLE} FROM depths")
    return ((row[0], _table(row[1:])) for row in rows)


def lures_after(book: Book, position: int) -> Iterator[tuple[str, int, list[float]]]:
    """For each move that leads to a table: the opponent's best score, and the lures by depth."""
    rows = book.db.execute(
        "SELECT move, best, lures FROM (SELECT move, child FROM cache_links WHERE position = ?1"
        " UNION SELECT move, child FROM cache_trap_links WHERE position = ?1)"
        " CROSS JOIN depths ON position = child",
        (position,),
    )
    return ((move, best, json.loads(lures)) for move, best, lures in rows)


def deepest_table(book: Book) -> int:
    [(depth,)] = book.db.execute("SELECT max(depth) FROM depths")
    return int(depth or 0)


def put_depths(book: Book, position: int, table: DepthTable, lures: list[float]) -> bool:
    """False if the book has a deeper one. Ties fall the same way in any order."""
    fen, moves, chess960 = table.line
    sequels = {move: " ".join(onward) for move, onward in table.sequels.items()}
    parts = ([round(lure, 4) for lure in lures], table.scores, sequels)
    texts = [json.dumps(part, separators=(",", ":")) for part in parts]
    best = max(cps[-1] for cps in table.scores.values())
    return bool(
        book.db.execute(
            "INSERT INTO depths VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " (engine, depth, best, lures, scores, sequels, fen, chess960, moves)"
            " = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
            " WHERE (?3, ?6, ?2, ?10) > (depth, scores, engine, moves)",
            (position, table.engine, table.depth, best, *texts, fen, chess960, " ".join(moves)),
        ).rowcount
    )
