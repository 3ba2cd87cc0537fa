import doctest
import subprocess
import sys

import chess
import chess.variant
import pytest

import uci_proxy
from tests.support import FOOLS_MATE, ROOT, RUY, board_after, cli_json, games_in, line_book
from uci_proxy import UserError


def test_the_manuals_examples(tmp_path, monkeypatch, stockfish):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs/api.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 10) == (0, True)
    assert all(name in page.read_text(encoding="utf-8") for name in uci_proxy.__all__)


def test_importing_the_package_loads_no_library():
    code = "import sys, uci_proxy; sys.exit('chess' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code], cwd=ROOT) == 0


def test_a_recorded_game_teaches_as_the_proxys_own_does(book):
    with uci_proxy.open_book(line_book(book, "e2e4")) as opened:
        assert opened.choose(chess.Board()).uci() == "e2e4"
        for _ in range(10):
            opened.record(board_after(RUY), "0-1", chess.WHITE, evaluations={2: -400}, opponent="X")
        assert opened.choose(chess.Board()) is None
        assert opened.choose(chess.variant.AtomicBoard()) is None
    game = games_in(book)[0]
    assert (game["book_plies"], game["opponent"], game["source"]) == ([0], "X", "reported")
    assert cli_json("book", "check", book)["ok"]


def illegal_board():
    board = chess.Board()
    board.push(chess.Move.from_uci("e2e5"))
    return board


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda book: book.record(board_after(RUY), "won", chess.WHITE), "1-0"),
        (lambda book: book.record(board_after(RUY), "1-0", "black"), "chess.WHITE"),
        (lambda book: book.record(illegal_board(), "1-0", chess.WHITE), "not legal"),
        (lambda book: book.record(board_after(RUY), "1-0", True, evaluations={1: 0}), "our moves"),
        (lambda book: book.record(board_after(FOOLS_MATE), "1-0", True), "ended 0-1"),
        (lambda book: book.record(chess.Board(), "1-0", True), "no moves"),
        (lambda _: uci_proxy.open_book().record(board_after(RUY), "1-0", True), "read-only"),
        (lambda _: uci_proxy.open_book(options={"Tolerance": 1}), "BookTolerance"),
        (lambda _: uci_proxy.run_sprt("none", "none", tc="quick"), "SECONDS"),
    ],
)
def test_misuse_is_a_user_error_and_stores_nothing(book, call, cause):
    with uci_proxy.open_book(book, create=True) as opened, pytest.raises(UserError, match=cause):
        call(opened)
    assert games_in(book) == []
