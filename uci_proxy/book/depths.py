"""The values by depth that a book holds: the deepest table for each position."""

import json
from collections.abc import Iterator
from typing import Any

from uci_proxy.book.store import Book
from uci_proxy.game.depths import DepthTable
from uci_proxy.game.line import Line
from uci_proxy.stats.lures import LEAST_TRAP, lures
from uci_proxy.stats.swing import distances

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


def count_depths(book: Book) -> int:
    [(count,)] = book.db.execute("SELECT count(*) FROM depths")
    return int(count)


def deepest_table(book: Book) -> int:
    [(depth,)] = book.db.execute("SELECT max(depth) FROM depths")
    return int(depth or 0)


def put_depths(book: Book, position: int, table: DepthTable) -> bool:
    """False if the book has a deeper one. Ties fall the same way in any order."""
    (fen, moves, chess960), gaps = table.line, distances(table.scores)
    traps = [move for move, own in gaps.items() if own[-1] - min(own) >= LEAST_TRAP]
    refutations = {move: " ".join(table.sequels.get(move, ())) for move in traps}
    parts = ([round(lure, 4) for lure in lures(gaps)], table.scores, refutations)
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
