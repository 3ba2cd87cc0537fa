import sqlite3

import click
import pytest

from tests.support import ROOT, RUY, cli_json, line_book, pgn, run_cli, shown
from uci_proxy.cli.program import program
from uci_proxy.folders import starter_book


@pytest.fixture
def games(tmp_path):
    path = tmp_path / "games.pgn"
    transposed = "g1f3 b8c6 e2e4 e7e5 f1b5"
    path.write_text(pgn(RUY, "1-0") + pgn(RUY, "1/2-1/2") + pgn(transposed, "0-1") + pgn(RUY, "*"))
    return path


def test_build_counts_for_the_side_that_moves_and_shares_transpositions(book, games):
    report = cli_json("book", "build", book, games)
    assert (report["games"], report["skipped"]) == (3, 1)
    assert shown(book, "e2e4")["e7e5"]["imported"] == [0, 1, 1]
    bishop = shown(book, "1. Nf3 Nc6 2. e4 e5")["f1b5"]
    assert (bishop["san"], bishop["imported"], bishop["probability"]) == ("Bb5", [1, 1, 1], 1)
    assert shown(book, RUY[:39])["e1g1"]["san"] == "O-O"


def test_depth_and_min_games(book, games):
    cli_json("book", "build", book, games, "--depth", 2, "--min-games", 2)
    assert list(shown(book)) == ["e2e4"]
    assert shown(book, "e2e4 e7e5") == {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "missing.db"], "no such file"),
        (["games", "games.pgn"], "not a database"),
        (["show", "book.sqlite", "--moves", "e2e5"], "illegal move 1.e2e5"),
        (["show", "book.sqlite", "--fen", "junk"], "junk"),
        (["build", "new.db", "missing.pgn"], "missing.pgn"),
        (["build", "new.db", "empty.pgn"], "no usable game"),
        (["build", "games.pgn", "games.pgn"], "not a database"),
        (["build", "other.db", "games.pgn"], "not a uci-proxy book"),
        (["build", "newer.db", "games.pgn"], "Upgrade"),
    ],
)
def test_failure_is_one_line_and_changes_nothing(book, games, monkeypatch, arguments, cause):
    monkeypatch.chdir(book.parent)
    line_book(book, RUY)
    (book.parent / "empty.pgn").write_text("My games\n")
    line_book(book.parent / "newer.db", RUY)
    for name, statement in (("other", "CREATE TABLE t (x)"), ("newer", "PRAGMA user_version = 99")):
        db = sqlite3.connect(f"{name}.db", isolation_level=None)
        db.execute(statement)
        db.close()
    before = {path: path.read_bytes() for path in book.parent.iterdir()}
    result = run_cli("book", *arguments)
    assert result.exit_code == 1
    assert cause in result.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in book.parent.iterdir()} == before


def test_names_stay_text(book, games):
    games.write_text(pgn(RUY, "1-0", Black="[bold]x'); DROP TABLE games;--"))
    cli_json("book", "learn", line_book(book, RUY), games, "--player", "A")
    assert "[bold]x'); DROP TABLE games;--" in run_cli("book", "games", book).stdout


def test_starter_book_is_small_and_sound():
    assert starter_book().stat().st_size <= 2_000_000
    assert {"e2e4", "d2d4"} <= set(shown(starter_book()))
    assert "f2f3" not in shown(starter_book())


def test_starter_command_counts_every_game(book, stockfish):
    result = run_cli("book", "starter", book, "--engine", stockfish, "--games", 6, "--nodes", 2000)
    assert result.exit_code == 0
    assert 3 <= sum(sum(move["imported"]) for move in shown(book).values()) <= 6


@pytest.mark.parametrize("stand_in", [False, True])
def test_demo_learns_without_touching_the_users_book(home, monkeypatch, stand_in):
    if stand_in:
        monkeypatch.setenv("PATH", "")
        monkeypatch.setenv("UCI_PROXY_ENGINE_FOLDERS", "")
    result = run_cli("demo", "--games", 2)
    assert "stand-in" in result.stderr or not stand_in
    assert result.exit_code == 0
    assert result.stdout.count("Chosen") == 2
    assert "LLR" in result.stdout
    assert not home.exists()


def all_commands(command=program, path=()):
    yield path
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from all_commands(command.get_command(context, name), (*path, name))


@pytest.mark.parametrize("path", list(all_commands()), ids=" ".join)
def test_every_command_has_an_example_and_is_in_the_manual(path):
    assert "Example" in run_cli(*path, "--help").stdout
    assert " ".join(["uci-proxy", *path]) in (ROOT / "docs/commands.md").read_text()
