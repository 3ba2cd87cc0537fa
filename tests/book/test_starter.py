"""The packaged starter book."""

import random
import shutil
from pathlib import Path

import chess
import pytest

from tests.support import cli_json, games_in, make_book, run_cli, shown
from uci_proxy.book.choose.selection import Candidate, choose
from uci_proxy.book.learn.update import updating
from uci_proxy.book.model.context import Context
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.analyses import all_analyses
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.book.storage.store import Book
from uci_proxy.folders import starter_book
from uci_proxy.game.keys import position_key

BLITZ, CLASSICAL = (Context.of("", "Any", effort) for effort in (87_000, 10**9))


@pytest.fixture(scope="module")
def starter():
    with Book.read(starter_book()) as book:
        yield book


def against_theory(book, context, rng):
    board, color = chess.Board(), rng.random() < 0.5
    while True:
        if board.turn == color:
            if not isinstance(choice := choose(book, board, Policy(), rng, context), Candidate):
                return board.move_stack
            board.push(choice.move)
        elif games := theory_at(position_key(board)):
            board.push_uci(rng.choices(list(games), games.values())[0])
        else:
            return board.move_stack


def test_it_is_small_and_its_cache_is_todays(starter, book):
    assert starter_book().stat().st_size <= 10_000_000 and starter.is_current
    cli_json("book", "snapshot", "starter", book)
    query = "SELECT position, move, round(score, 3) FROM cache_move_stats"
    with Book.write(book) as copy:
        with updating(copy, is_exact=True) as update:
            for _, analysis in random.Random(1).sample(list(all_analyses(starter)), 200):
                update.add_analysis(analysis._replace(search=analysis.search._replace(depth=99)))
        assert len(set(copy.db.execute(query)) - set(starter.db.execute(query))) < 20


def test_it_answers_every_first_move_and_every_reply_to_its_own(starter):
    rng, firsts = (
        random.Random(1),
        [m for m, own in shown("starter").items() if own["probability"] > 0.1],
    )
    lines = [[move] for move in chess.Board().legal_moves]
    for first in map(chess.Move.from_uci, firsts):
        board = chess.Board()
        board.push(first)
        lines += [[first, reply] for reply in board.legal_moves]
    for line in lines:
        board = chess.Board()
        list(map(board.push, line))
        assert isinstance(choose(starter, board, Policy(), rng, BLITZ), Candidate), line
    assert len(firsts) > 1


@pytest.mark.parametrize(("context", "plies"), [(BLITZ, 13), (CLASSICAL, 7)])
def test_it_lasts_against_theory_with_a_choice_of_lines(starter, context, plies):
    rng = random.Random(1)
    games = [against_theory(starter, context, rng) for _ in range(100)]
    assert sum(map(len, games)) / len(games) > plies
    assert len({tuple(own[:8]) for own in games}) > 50


@pytest.mark.parametrize(
    "command", ["book merge starter BOOK", "book snapshot BOOK Starter", "train starter --nodes 9"]
)
def test_no_command_makes_a_file_that_hides_it(command, book, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_book(book, {"e2e4": (3, 4, 3)})
    result = run_cli(*(book if word == "BOOK" else word for word in command.split()))
    assert result.exit_code == 1 and "such as my.sqlite" in result.output
    assert not list(tmp_path.glob("?tarter*"))


def test_an_old_book_takes_it_in_and_loses_nothing(book, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "formats/book-2.sqlite", book)
    games, part = games_in(book), tmp_path / "part.sqlite"
    with (
        Book.read(starter_book()) as source,
        Book.write(part, create=True) as copy,
        updating(copy) as update,
    ):
        for _, analysis in all_analyses(source):
            if len(analysis.line.moves) < 3:
                update.add_analysis(analysis)
    cli_json("book", "merge", book, part)
    assert games_in(book) == games
    assert shown(book, "h4", "--tc", "2+0.02") and cli_json("book", "check", book)["ok"]
