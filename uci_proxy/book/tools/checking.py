"""Check a book's pages, its facts, and what is derived from them."""

import itertools
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from uci_proxy.book.ingest.openings import as_tuples, counted_moves
from uci_proxy.book.learn.current import read_current
from uci_proxy.book.learn.visits import path_of
from uci_proxy.book.storage.analyses import all_analyses
from uci_proxy.book.storage.cache import visit_row
from uci_proxy.book.storage.depth_tables import all_depths
from uci_proxy.book.storage.games import all_games, stored_games
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import legal_move, position_key


def file_problems(book: Book, check: str = "quick_check") -> list[str]:
    for table in ("imported", "imported_games", "borrowed", "marks", "games"):
        book.db.execute(f"SELECT * FROM {table} LIMIT 0")
    return [row[0] for row in book.db.execute(f"PRAGMA {check}(5)") if row[0] != "ok"]


def problems(path: Path) -> list[str]:
    """Empty for a sound book."""
    with Book.read(path) as stored:
        try:
            if found := file_problems(stored, "integrity_check"):
                return found
            with read_current(path) as book:
                book.db.execute("BEGIN")
                found = [*_fact_problems(book), *_imported_problems(book)]
                return found or ["the visits disagree with the games"] * _visits_differ(book)
        except (sqlite3.DatabaseError, ValueError, TypeError, IndexError, AssertionError) as error:
            return [f"it cannot be read ({error})"]


def _fact_problems(book: Book) -> Iterator[str]:
    for record in all_games(book):
        board = record.line.board(0)
        for text in record.line.moves:
            if not (move := legal_move(board, text)):
                yield f"game {record.uid} has an illegal move"
                break
            board.push(move)
    analyses = ((key, own.line, own.search.scores.keys()) for key, own in all_analyses(book))
    tables = ((key, own.line, own.scores.keys()) for key, own in all_depths(book))
    for position, line, moves in itertools.chain(analyses, tables):
        board = line.board()
        if position_key(board) != position or not all(legal_move(board, m) for m in moves):
            yield f"the analysis of {board.fen()} does not fit its position"


def _visits_differ(book: Book) -> bool:
    """By sums of hashes, since a large book's visits need not fit in memory."""
    expected = sum(
        hash(visit_row(game.record.started, game.row, node, visit))
        for game in stored_games(book)
        for _, node, visit in path_of(game.record, book.params).visits
    )
    return expected != sum(map(hash, book.db.execute("SELECT * FROM cache_visits")))


def _imported_problems(book: Book) -> Iterator[str]:
    unexplained = book.count("imported")
    for rows in filter(len, counted_moves(book)):
        span = (int(rows["position"].min()), int(rows["position"].max()))
        stored = book.db.execute("SELECT * FROM imported WHERE position BETWEEN ? AND ?", span)
        unexplained -= len(set(stored).intersection(as_tuples(rows)))
    if unexplained:
        yield f"{unexplained} imported counts disagree with the imported games"
