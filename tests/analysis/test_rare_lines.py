"""The compact searches that carry the starter book's lines on."""

import random
import sqlite3
from functools import partial

import chess

from tests.support import board_after, cli_json, table
from tests.worlds import analysed
from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.analysis.engine_pool import open_engine_pool
from uci_proxy.analysis.rare_lines import RareLines
from uci_proxy.book.choose.selection import Candidate, choose
from uci_proxy.book.learn.update import updating
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.imports import put_all_searches
from uci_proxy.book.storage.store import Book
from uci_proxy.engine.spec import Engine
from uci_proxy.game.keys import position_key
from uci_proxy.workers.pool import Pool


def test_it_answers_theory_behind_the_books_move_and_searches_nothing_twice(book, stockfish):
    analysed(book, "", {"b2b3": 0}, effort=10**8)
    kept, analyst = (
        sqlite3.connect(":memory:"),
        partial(Analyst, Engine(stockfish), Measure.NODES, 30),
    )
    with Book.write(book) as own, open_engine_pool(Pool(1), analyst) as workers:
        for count in (20, 40):
            lines = RareLines(own, kept, 3000)
            lines.search(workers, count, lambda _: None)
        with updating(own) as update, update.importing():
            put_all_searches(own, "rare lines", rows := lines.rows())
        for line in ("b2b3 e7e5", "b2b3 d7d5", "e2e4", "d2d4"):
            choice = choose(own, board_after(line), Policy(), random.Random(1))
            assert isinstance(choice, Candidate), line
    asked = kept.execute("SELECT position, lines FROM searches").fetchall()
    assert len(set(asked)) == len(asked) and 40 < len({row[0] for row in rows}) == len(rows)
    assert position_key(chess.Board()) not in {row[0] for row in rows}


def test_growing_goes_on_behind_such_a_search(book, stockfish):
    with Book.write(book, create=True) as own, updating(own):
        put_all_searches(own, "rare lines", [(position_key(chess.Board()), "b2b3", 0, 10**6, 20)])
    flags = ["--engine", stockfish, "--nodes", 2000, "--positions", 6, "--color", "white"]
    cli_json("book", "grow", book, *flags)
    assert {row[7][:4] for row in table(book, "analysis")} == {"b2b3"}
