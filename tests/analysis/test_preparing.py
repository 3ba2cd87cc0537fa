"""Preparing for one opponent, and growing beside a tournament."""

import json
import subprocess
import sys
from functools import partial

import psutil
import pytest

from tests.support import (
    PROXY,
    cli_json,
    eventually,
    from_book,
    line_book,
    make_book,
    pgn,
    run_cli,
    shown,
    table,
)
from tests.worlds import analysed, game, teach
from uci_proxy.analysis.analyst import Analyst
from uci_proxy.analysis.frontier import Focus
from uci_proxy.analysis.grow import Budget, grow
from uci_proxy.book.choose.usual import usual_opponents
from uci_proxy.book.storage.store import Book
from uci_proxy.engine.spec import Engine
from uci_proxy.workers.pool import Pool

OLD, NEW = "e2e4 a7a6 d2d4 b7b5", "e2e4 h7h6 d2d4 g7g5"


@pytest.fixture
def rival(tmp_path):
    """Newest first, under two names. It loses against 1.e4, and wins against 1.d4."""
    games = [
        pgn(line, "1-0", White="X", Black=name, Date=f"{year}.01.01", Round=f"{n}")
        for line, name, year in ((NEW, "Rival 2", 2026), (OLD, "rival", 2020))
        for n in range(20)
    ]
    won = {"White": "X", "Black": "Rival 2", "Date": "2010.01.01"}
    games += [pgn("d2d4 d7d5 c2c4 e7e6", "0-1", Round=f"{n}", **won) for n in range(10)]
    (path := tmp_path / "rival.pgn").write_text("".join(games))
    return path


@pytest.fixture
def two_moves(book):
    analysed(book, "", {"e2e4": 30, "d2d4": 30}, size=10**8)
    return book


def prepare(book, engine, *more):
    flags = ["--engine", engine, "--nodes", 3000, "--positions", 30, "--color", "white"]
    return cli_json("book", "prepare", book, "--opponent", "Rival", *flags, *more)


def test_it_follows_their_lines_and_the_proxy_uses_it(two_moves, rival, stockfish, start, tmp_path):
    done = prepare(
        two_moves, stockfish, rival, "--opponent", "Rival 2", "--html", tmp_path / "a.html"
    )
    assert (done["games"], done["analyses"]) == (50, 30)
    recent, older, _ = done["repertoire"]
    assert (recent["line"], older["line"]) == ("1. e4 h6 2. d4 g5", "1. e4 a6 2. d4 b5")
    assert recent["share"] > 1.3 * older["share"] and done["lines"] and done["holes"]
    assert "1. e4 h6" in (tmp_path / "a.html").read_text()
    for name in ("Rival", "RIVAL 2"):
        assert shown(two_moves, "", "--opponent", name)["e2e4"]["probability"] > 0.85
    assert shown(two_moves)["e2e4"]["result_games"] == 0
    assert shown(two_moves)["e2e4"]["imported"] == [0, 0, 0]
    host = start("--engine", stockfish, "--book", two_moves, BookOpponent="Rival 2")
    assert from_book(host.go("e2e4 h7h6", "go nodes 3000"))
    assert len(host.said("Playing the preparation for Rival 2.")) == 1
    host.set(BookOpponent="Rivall")
    host.go("", "go nodes 3000")
    assert len(host.said("No preparation has this opponent's name. Prepared: Rival, Rival 2.")) == 1


def test_it_is_read_once_merged_and_forgotten(two_moves, rival, stockfish, tmp_path):
    for _ in range(2):
        prepare(two_moves, stockfish, rival, "--positions", 2)
    assert len(table(two_moves, "scouted_games")) == 20
    analysed(other := tmp_path / "other.sqlite", "", {"e2e4": 30}, size=1)
    assert cli_json("book", "merge", other, two_moves)["prepared_for"] == ["Rival"]
    assert any(row[1] for row in table(other, "cache_values"))
    slip = run_cli("book", "forget", other, "--preparation", "--opponent", "Rivall")
    assert "Prepared: Rival." in slip.stderr
    assert "has met: Rival." in run_cli("book", "games", other, "--opponent", "Rivall").output
    cli_json("book", "forget", other, "--preparation", "--opponent", "rival")
    assert cli_json("book", "summary", other)["prepared_for"] == []


@pytest.fixture
def rivals_book(tmp_path):
    cli_json("book", "export", line_book(tmp_path / "a.sqlite", NEW), tmp_path / "a.bin")
    return tmp_path / "a.bin"


def test_an_engines_book_serves_as_its_games(book, rivals_book, stockfish):
    analysed(book, "", {"e2e4": 30}, size=10**8)
    assert prepare(book, stockfish, rivals_book)["games"] == 0
    assert shown(book, "e4 h6")


def test_its_book_is_shown_against_the_moves_that_people_play(book, stockfish, tmp_path):
    lines = {"a2a3 e7e5": (50, 0, 0), "e2e4 c7c5": (5, 0, 5), "e2e4 e7e6": (0, 5, 5)}
    theirs = make_book(tmp_path / "a.sqlite", lines)
    assert (
        prepare(book, stockfish, theirs, "--positions", 1)["repertoire"][0]["line"][:5] == "1. e4"
    )
    flags = "--opponent", "Rival", "--engine", stockfish, "--positions", 1, "--nodes", 2000
    line = line_book(tmp_path / "b.sqlite", NEW)
    said = run_cli("book", "prepare", tmp_path / "c.sqlite", line, *flags).output
    assert "Read 4 book moves of Rival." in said
    assert f"Created {tmp_path / 'c.sqlite'} from the starter book." in said


def test_its_games_and_its_book_are_both_shown(two_moves, rival, stockfish, tmp_path):
    theirs = line_book(tmp_path / "a.sqlite", "c2c4 g7g6")
    lines = [own["line"] for own in prepare(two_moves, stockfish, rival, theirs)["repertoire"]]
    assert "1. c4 g6" in lines and any(own.startswith("1. e4") for own in lines)


def test_only_the_book_moves_of_this_reading_are_counted(two_moves, stockfish, tmp_path):
    flags = "--opponent", "Rival", "--engine", stockfish, "--positions", 1, "--nodes", 2000
    for number, moves in enumerate((OLD, NEW)):
        theirs = line_book(tmp_path / f"{number}.sqlite", moves)
        assert "Read 4 book moves" in run_cli("book", "prepare", two_moves, theirs, *flags).output


def test_another_programs_book_is_not_grown_and_the_cure_is_named(rivals_book):
    before, result = rivals_book.read_bytes(), run_cli("book", "grow", rivals_book)
    assert result.exit_code == 1 and "from it with 'uci-proxy book build'" in result.stderr
    assert rivals_book.read_bytes() == before


def test_a_number_with_a_decimal_comma_gets_an_example(two_moves):
    assert "like 1.5" in run_cli("stats", "--counts", "1,2,3", "--alpha", "0,05").stderr
    assert "like 1.5" in run_cli("book", "grow", two_moves, "--hours", "0,5").stderr


def test_all_the_work_goes_behind_the_move_that_leaves_its_book(two_moves, rivals_book, stockfish):
    prepare(two_moves, stockfish, rivals_book)
    assert {row[7][:4] for row in table(two_moves, "analysis")} == {"", "d2d4"}
    assert shown(two_moves, "", "--opponent", "Rival")["d2d4"]["probability"] > 0.85


def test_it_reads_the_book_moves_of_our_own_matches(book, rivals_book, quick, stockfish, tmp_path):
    analysed(book, "", {"e2e4": 30}, size=10**8)
    played = "--max-games", 4, "--max-moves", 3, "--play-all", "--pgn", tmp_path / "games.pgn"
    cli_json("sprt", rivals_book, book, *quick, *played)
    done = prepare(book, stockfish, tmp_path / "games.pgn", "--opponent", "A (a.bin)")
    assert any(own["line"].startswith("1. e4 h6") for own in done["repertoire"])


def test_moves_that_may_be_a_suites_count_on_request(two_moves, stockfish, tmp_path):
    text = '[White "X"]\n[Black "Rival"]\n\n1. e4 {book} h6 {book} 2. d4 1-0\n'
    (games := tmp_path / "games.pgn").write_text(text)
    flags = "--opponent", "Rival", "--engine", stockfish, "--positions", 1, "--nodes", 2000
    plain = run_cli("book", "prepare", two_moves, games, *flags)
    assert "add --imposed" in plain.output and not any(
        row[1] == 0 for row in table(two_moves, "cache_visits")
    )
    done = cli_json("book", "prepare", two_moves, games, *flags, "--imposed")
    assert done["repertoire"][0]["line"] == "1. e4 h6"


def test_a_name_that_no_game_has_gets_the_names(book, rival, stockfish):
    result = run_cli("book", "prepare", book, rival, "--opponent", "Nobody", "--engine", stockfish)
    assert result.exit_code == 1 and "Rival 2" in result.output
    assert not book.exists()


@pytest.mark.parametrize("beside", [0, 3])
def test_follow_turns_at_once_to_a_loss_against_someone_new(two_moves, stockfish, beside):
    teach(two_moves, *(game("e2e4 e7e5", opponent="Rival") for _ in range(19)))
    new = [game("a2a4 h7h5 a1a3 h8h6 a3b3", "0-1", -300, opponent="Visitor")]
    new += [game(f"d2d4 {a}7{a}6 c2c4", cp=20, opponent="Rival") for a in "abc"[:beside]]

    def play_meanwhile(done):
        while new and done.positions >= 2:
            teach(two_moves, new.pop())

    def aim():
        return Focus(3000, opponents=usual_opponents(book))

    analyst = partial(Analyst, Engine(stockfish), None, 60)
    with Book.write(two_moves) as book:
        grow(book, analyst, aim, Budget(positions=8, follows=True), Pool(1), play_meanwhile)
    assert any(own["cp"] is not None for own in shown(two_moves, "a4 h5").values())


def test_follow_analyses_a_new_loss_at_low_priority_until_it_is_stopped(two_moves, stockfish):
    flags = "--follow", "--engine", stockfish, "--nodes", "3000", "--json"
    command = [*PROXY, "book", "grow", two_moves, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            eventually(lambda: len(table(two_moves, "analysis")) > 1, 150)
            assert sys.platform == "win32" or psutil.Process(process.pid).nice() == 19
            teach(two_moves, *(game("e2e4 e7e5", opponent="Newcomer") for _ in range(10)))
            teach(two_moves, game("a2a4 h7h5 a1a3 h8h6 a3b3", "0-1", -300))
            eventually(
                lambda: any(own["cp"] is not None for own in shown(two_moves, "a4 h5").values()), 90
            )
        finally:
            process.terminate()
        said = process.communicate()[0]
    # On Windows, to terminate is to kill.
    if sys.platform != "win32":
        assert process.returncode == 0 < (done := json.loads(said))["seconds"]
        assert [own["name"] for own in done["opponents"]] == ["Newcomer", None]
