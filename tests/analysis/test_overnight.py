"""`book grow` with nothing but a budget, and searches that a user runs in a GUI."""

from dataclasses import replace

import pytest

from tests.support import cli_json, debian_program, eventually, from_book, run_cli, shown, table
from tests.worlds import analysed, game, teach
from uci_proxy.book.choose.prospects import Prospects
from uci_proxy.book.model.context import Context, name_id
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.store import Book
from uci_proxy.game.line import Line
from uci_proxy.stats.curve import expected_score

THEIR_BOOK = "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5a4"
THEY_THINK = "d2d4 d7d5 c2c4 e7e6 b1c3 g8f6 c1g5"


def timed(line, opponent, thinks=False, tc="1+0", **fields):
    record = game(line, cp=30, size=33_334, tail=2, opponent=opponent, time_control=tc, **fields)
    notes = {
        ply: own._replace(allowed=33_334, their_clock=1000 - 50 * ply * thinks)
        for ply, own in record.notes.items()
    }
    return replace(record, notes=notes)


@pytest.fixture
def met(book):
    analysed(book, "", {"e2e4": 30, "d2d4": 30}, size=10**8)
    for number in range(6):
        teach(book, timed(THEIR_BOOK, "Rival"), timed(THEY_THINK, "Rival", thinks=True))
        teach(book, timed(THEIR_BOOK, f"Visitor {number % 3}"))
    return book


def grow(path, *flags):
    return cli_json("book", "grow", path, "--concurrency", 1, *flags)


def test_it_takes_the_clock_and_the_opponents_from_the_games(met, stockfish, start, tmp_path):
    done = grow(met, "--positions", 60, "--color", "white", "--html", out := tmp_path / "a.html")
    rival, strangers = done["opponents"]
    assert (done["tc"], rival["name"], strangers["name"]) == ("1+0", "Rival", None)
    assert rival["share"] == pytest.approx(2 / 3) and done["nodes_a_search"] == 33_334
    assert rival["book_moves"]["after"] > rival["book_moves"]["before"] + 0.5
    assert rival["changed_lines"][0]["line"].startswith("1. d4 d5")
    assert any(own["line"].startswith("1. e4") for own in rival["earlier_lines"])
    assert "Stockfish at 1+0" in out.read_text() and "against Rival" in out.read_text()
    assert "Analyses made: 60" in out.read_text()
    assert shown(met, "", "--opponent", "Rival")["d2d4"]["probability"] > 0.9
    host = start("--engine", stockfish, "--book", met, BookOpponent="Rival")
    assert from_book(host.go("d2d4 d7d5", "go wtime 1000 btime 900"))
    assert cli_json("book", "check", met)["ok"]


def test_a_book_that_has_grown_is_not_held_to_the_length_of_its_earlier_games(met):
    before, moves = shown(met, "", "--opponent", "Rival")["e2e4"]["ahead"], THEIR_BOOK.split()
    for ply in range(2, len(moves), 2):
        analysed(met, " ".join(moves[:ply]), {moves[ply]: 30})
    assert shown(met, "", "--opponent", "Rival")["e2e4"]["ahead"] > before + 0.3


def test_the_forecast_expects_a_thinking_engine_to_repeat_itself_but_not_for_certain(book):
    """Every White game follows the line, in which the book has learned four moves."""
    teach(book, *(timed(THEY_THINK, "Rival", thinks=True, searches=4) for _ in range(3)))
    with Book.read(book) as opened:
        rival = Prospects(opened, Policy(), Context(name_id("Rival")), [(1.0, Line(), True)])
        # Each of three replies has about nine chances in ten: 1 + 0.9 + 0.81 + 0.73.
        assert rival.book_moves() == pytest.approx(3.44, abs=0.25)


def test_the_fastest_of_a_nights_searches_is_not_taken_for_the_engines_speed(book):
    for move, speed in (("e2e4", 800_000), ("d2d4", 1_500_000)):
        analysed(book, move, {"e7e6": 0}, speed=speed)
    assert cli_json("book", "summary", book, "--tc", "30+0")["effort"] == 800_000


def test_later_games_correct_the_preparation_when_the_opponent_changes_its_book(met, stockfish):
    """The analyses go to Black, so that only the opponent's book decides between White's lines."""
    grow(met, "--positions", 1, "--color", "black")
    before = shown(met, "", "--opponent", "Rival")
    for _ in range(25):
        teach(met, timed(THEIR_BOOK, "Rival", thinks=True), timed(THEY_THINK, "Rival"))
    after = shown(met, "", "--opponent", "Rival")
    assert before["d2d4"]["probability"] > 0.7 > 0.3 > after["d2d4"]["probability"]


def habit(book, line, cp, result="1/2-1/2", suite=""):
    """Rival always gives a reply that nothing predicts, and our engine then sees `cp`."""
    analysed(book, suite, {"e2e4": 30, "d2d4": 30}, size=40_000)
    fields = {"size": 40_000, "tail": 2, "opponent": "Rival", "time_control": "1+0"}
    for _ in range(12):
        record = game(f"{suite} {line}", result, cp, 2, imposed_plies=len(suite.split()), **fields)
        own = [ply for ply in record.notes if ply >= record.imposed_plies]
        notes = {ply: record.notes[ply]._replace(allowed=33_334) for ply in own}
        teach(book, replace(record, notes=notes))
    grow(book, "--positions", 1, "--color", "black")


def backed(book, *flags):
    return shown(book, "", *flags)["e2e4"]["backed_up"]


@pytest.mark.parametrize(("cp", "result"), [(110, "1-0"), (-90, "1/2-1/2"), (-90, "0-1")])
def test_growing_values_a_move_by_what_that_opponent_really_replies(book, cp, result):
    habit(book, "e2e4 h7h6 d2d4 a7a6 g1f3", cp, result)
    promised, seen = expected_score(30), expected_score(cp)
    assert 0.5 < (backed(book, "--opponent", "Rival") - promised) / (seen - promised) < 1
    assert backed(book) == pytest.approx(promised, abs=0.02)


def test_an_opponents_replies_count_behind_a_suites_opening_too(book):
    habit(book, "e2e4 h7h6 d2d4 a7a6 g1f3", 110, suite=(suite := "a2a4 b7b6"))
    against, general = (shown(book, suite, *own)["e2e4"] for own in (("--opponent", "Rival"), ()))
    assert against["backed_up"] > general["backed_up"] + 0.05


def test_the_moves_that_games_added_count_toward_the_length_of_a_line(book):
    habit(book, "e2e4 h7h6 d2d4 a7a6 g1f3", 30)
    moves = shown(book, "", "--opponent", "Rival")
    assert moves["e2e4"]["ahead"] - shown(book, "")["e2e4"]["ahead"] > 0.6
    assert shown(book, "e2e4 h7h6", "--opponent", "Rival")["d2d4"]["ahead"] > -0.3


def test_an_analysis_deep_in_a_prepared_line_counts_before_the_book_grows_again(book):
    habit(book, "e2e4 h7h6 d2d4 a7a6 g1f3", 110)
    assert shown(book, "", "--opponent", "Rival")["e2e4"]["probability"] > 0.9
    analysed(book, "e2e4 h7h6 d2d4 a7a6", {"g1f3": -80}, size=10**8)
    assert shown(book, "", "--opponent", "Rival")["e2e4"]["probability"] < 0.1
    assert backed(book) == pytest.approx(expected_score(30), abs=0.02)


def test_an_opponents_values_outlast_an_upgrade_and_go_with_its_games(book):
    habit(book, "e2e4 h7h6 d2d4 a7a6 g1f3", 110)
    before = backed(book, "--opponent", "Rival")
    with Book.write(book) as opened, opened.transaction():
        opened.db.execute("UPDATE cache_version SET version = 0")
    assert backed(book, "--opponent", "Rival") == before > backed(book) + 0.05
    run_cli("book", "forget", book, "--opponent", "Rival")
    teach(book, timed(THEY_THINK, "Rival"))
    assert backed(book, "--opponent", "Rival") == backed(book)


def test_a_move_from_a_small_search_is_searched_again_before_a_rare_hole_is_filled(book):
    analysed(book, "", {"a2a3": 0}, size=6000)
    assert shown(book, "", "--tc", "1+0")["a2a3"]["probability"] == 1
    grow(book, "--tc", "1+0", "--positions", 2, "--color", "white")
    assert "a2a3" not in shown(book, "", "--tc", "1+0")


@pytest.mark.parametrize("name", ["stockfish", "toga2"])
@pytest.mark.parametrize("tc", ["1+0.01", "10+0.1"])
def test_each_search_is_large_enough_to_be_played(book, start, name, tc):
    Book.write(book, create=True).close()
    engine = debian_program(name)
    grow(book, "--engine", engine, "--tc", tc, "--positions", 1, "--color", "white")
    seconds, increment = (round(1000 * float(own)) for own in tc.split("+"))
    go = f"go wtime {seconds} btime {seconds} winc {increment} binc {increment}"
    assert from_book(start("--engine", engine, "--book", book).go("", go))


def test_a_size_that_the_clock_cannot_use_is_said_to_be_so(met, stockfish):
    flags = "book", "grow", met, "--nodes", 5000, "--positions", 1, "--concurrency", 1
    assert "too small for Stockfish at 180+2" in run_cli(*flags, "--tc", "180+2").output
    assert "too small" not in run_cli(*flags).output


def test_a_weak_engines_owner_hears_of_stockfish_and_can_name_it(book, home, stockfish):
    Book.write(book, create=True).close()
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(config := f"engine = '{debian_program('toga2')}'\n")
    flags = "book", "grow", book, "--tc", "1+0.01", "--hours", 0.01, "--positions", 1
    advice = run_cli(*flags).output.partition("analysis_engine")[2].splitlines()[0]
    (home / "config.toml").write_text(f"{config}analysis_engine{advice}\n")
    said = run_cli(*flags).output
    assert "Engine: Stockfish" in said and "for Toga II" in said and "analysis_engine" not in said


def test_in_a_suites_games_it_starts_from_the_suites_positions(book, stockfish):
    suite = "a2a4 h7h5 h2h4 a7a5"
    for _ in range(3):
        record = timed(f"{suite} g1f3", "Rival", imposed_plies=4)
        teach(book, replace(record, notes={4: record.notes[4]}))
    grow(book, "--positions", 8)
    assert all(row[7].startswith(suite) for row in table(book, "analysis"))


def test_a_long_search_in_a_gui_is_kept_where_the_book_reaches(met, stockfish, start):
    host = start("--engine", stockfish, "--book", met)

    def analyse(moves, go="go infinite"):
        host.position(moves)
        host.send(go)
        host.until("info depth 13")
        return host.ask("stop", "bestmove")[-1].split()[1]

    analyse("a2a3 a7a6 b2b3 b7b6")
    analyse("e2e4 h7h5", "go infinite searchmoves a2a3")
    best = analyse("e2e4 h7h6")
    eventually(lambda: best in shown(met, "e4 h6"))
    assert shown(met, "e4 h6")[best]["probability"] == 1
    assert shown(met, "a3 a6 b3 b6") == shown(met, "e4 h5") == {}


@pytest.mark.parametrize("learns", ["true", "false"])
def test_a_glance_is_not_kept_and_nothing_is_without_learning(met, book, stockfish, start, learns):
    teach(
        met,
        *(
            replace(game("e2e4", size=10**9), time_control="9000+0")
            for _ in range(25 * (learns == "true"))
        ),
    )
    host = start("--engine", stockfish, "--book", met, BookLearn=learns)
    host.position("e2e4 h7h6")
    host.send("go infinite")
    host.until("info depth 13")
    host.ask("stop", "bestmove")
    host.quit()
    assert shown(met, "e4 h6") == {}
