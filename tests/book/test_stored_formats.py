"""Files as each format version wrote them. They are never edited; a new version adds its own."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import (
    ROOT,
    cli_json,
    eventually,
    from_book,
    games_in,
    line_book,
    pgn_games,
    run_cli,
    scripted,
    shown,
)
from uci_proxy.book.storage.schema import VERSION
from uci_proxy.proxy.config import load_config

FORMATS = ROOT / "tests" / "formats"


def within(then, now):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(within(value, now[key]) for key, value in then.items())
    if isinstance(then, list):
        return len(then) == len(now) and all(map(within, then, now))
    return then == now


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_book_opens_whole_before_and_after_it_is_written(version, book):
    shutil.copy(FORMATS / f"book-{version}.sqlite", book)
    games = json.loads((FORMATS / f"book-{version}.games.json").read_text())

    def assert_whole():
        assert within(games, games_in(book))
        moves = shown(book)
        assert moves["e2e4"]["imported"] == [1, 0, 1]
        assert (moves["d2d4"]["mark"], moves["d2d4"]["note"]) == ("banned", "Too quiet")
        assert moves["c2c4"]["weight"] == 1
        assert sum(sum(move["learned"]) for move in moves.values()) == 2
        summary = cli_json("book", "summary", book)
        if version > 1:
            assert summary["profiles"] == {"Rival": 4.5}
            assert min(summary["analysed"], summary["analysed_by_depth"]) > 0
        assert cli_json("book", "check", book)["ok"]
        return summary["format"]

    assert assert_whole() == version
    assert book.read_bytes() == (FORMATS / f"book-{version}.sqlite").read_bytes()
    cli_json("book", "ban", book, "a3")
    assert assert_whole() == VERSION


@pytest.mark.parametrize("path", sorted(FORMATS.glob("match-*")), ids=lambda path: path.name)
def test_a_match_goes_on_from_its_journal(path, stockfish, tmp_path):
    journal, out = shutil.copy(path, tmp_path), tmp_path / "games.pgn"
    flags = "--engine stockfish --nodes 200 --jitter 0.9 --resign 400,2 --max-moves 30 --seed 1"
    more = ["--journal", journal, "--pgn", out, "--max-games", 6]
    assert cli_json("sprt", "none", "none", *flags.split(), *more)["games"] == 6
    rounds = [json.loads(line)["games"] for line in path.read_text().splitlines()[1:]]
    played = [" ".join(map(str, game.mainline_moves())) for game in pgn_games(out)]
    assert played[:4] == [game["moves"] for games in rounds for game in games]


@pytest.mark.parametrize("version", [1, 2])
def test_a_game_that_was_left_in_its_journal(book, tmp_path, version):
    pending = tmp_path / f"{line_book(book, 'e2e4').name}-pending"
    pending.mkdir()
    shutil.copy(FORMATS / f"pending-{version}.jsonl", pending / "owner.00000000.jsonl")
    [game] = games_in(book)
    assert (game["moves"], game["result"]) == (["e2e4", "e7e5", "g1f3"], "1-0")
    assert (game["opponent"], game["book_plies"]) == ("Rival", [0])


def test_a_match_finds_its_journal_of_format_1_in_the_data_folder(home, stockfish):
    (home / "matches").mkdir(parents=True)
    journal = shutil.copy(FORMATS / "match-1.jsonl", home / "matches/old.jsonl")
    flags = "--engine stockfish --nodes 200 --jitter 0.9 --resign 400,2 --max-moves 30 --seed 1"
    said = run_cli("sprt", "none", "none", *flags.split(), "--max-games", 6).stderr
    assert f"Resuming from {journal}" in said


def test_a_config_file():
    config = load_config(FORMATS / "config-1.toml")
    assert (config.problems, config.engine_options) == ([], {"Hash": "256"})
    assert (config.log, config.start_timeout, config.ready_timeout) == (
        FORMATS / "proxy.log",
        9,
        200,
    )
    assert list(config.options.values()) == [
        *("gnuchess --uci", str(FORMATS / "my book.sqlite"), False, 30, 40, -20, 10, 50),
        *(True, 7, False, 3, str(FORMATS / "games.pgn")),
    ]


@pytest.mark.parametrize("learn", ["true", "false"])
def test_a_proxy_plays_the_analysed_moves_of_an_older_book_at_once(start, book, learn):
    shutil.copy(FORMATS / "book-2.sqlite", book)
    _, line = next(own for own in table_of_format_2(book, "analysis") if own[1].count(" ") > 1)
    host = start("--engine", scripted(), "--book", book, BookLearn=learn)
    assert from_book(host.go(line))
    host.quit()
    assert (book.read_bytes() == (FORMATS / "book-2.sqlite").read_bytes()) == (learn == "false")


def table_of_format_2(path, name):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(f"SELECT engine, moves FROM {name}").fetchall()


def test_guesses_and_the_stand_in_leave_an_older_books_results(book):
    shutil.copy(FORMATS / "book-2.sqlite", book)
    with closing(sqlite3.connect(book, isolation_level=None)) as db:
        db.execute("UPDATE games SET source = 'inferred', result = '1-0' WHERE id = 1")
        db.execute(
            "UPDATE games SET engine = 'built-in stand-in', opponent = '<empty>' WHERE id > 1"
        )
        db.execute("UPDATE analysis SET engine = 'built-in stand-in'")
    for _ in ("as it is", "migrated"):
        first, *others = games_in(book)
        assert (first["result"], first["standing"]) == ("*", "1-0")
        assert all(game["weakened"] for game in others)
        assert [sum(own["learned"]) for own in shown(book).values()] == [0] * len(shown(book))
        assert cli_json("book", "summary", book)["analysed"] == 0
        cli_json("book", "ban", book, "a3")


def test_an_older_books_games_are_known_when_they_are_imported_again(book, tmp_path):
    shutil.copy(FORMATS / "imported-2.sqlite", book)
    (games := tmp_path / "games.pgn").write_text('[White "A"]\n[ECO "C20"]\n\n1. e4 e5 1-0\n')
    assert cli_json("book", "build", book, games)["duplicates"] == 1
    games.write_text(games.read_text().replace("C20", "C44"))
    assert cli_json("book", "build", book, games)["duplicates"] == 1


def test_a_proxy_plays_on_from_the_book_that_it_has_migrated(start, book):
    shutil.copy(FORMATS / "book-1.sqlite", book)
    host = start("--engine", scripted("--line", "a2a3 a7a6 b2b3"), "--book", book)
    for is_kept in (False, True):
        host.sync("ucinewgame")
        assert from_book(host.go("a2a3 a7a6")) == is_kept
        host.send("gameover win")
        eventually(lambda: len(games_in(book)) > 4)
