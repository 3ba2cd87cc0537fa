"""`--sprt` and `train`, through real worker processes and engines."""

import functools
import json
import resource
import signal
import subprocess
import sys

import chess.pgn
import psutil
import pytest

from tests.support import (
    FOOLS_MATE,
    PROXY,
    RUY,
    cli_json,
    eventually,
    games_in,
    heed_sigint,
    is_alive,
    journaled_rounds,
    line_book,
    make_book,
    pgn,
    pgn_games,
    run_cli,
    scripted,
    shown,
)

EVEN = (5, 5, 5)


def test_report_adds_up_and_books_stay_untouched(quick, book, tmp_path):
    line_book(book, RUY)
    before, games = book.read_bytes(), tmp_path / "games.pgn"
    found = cli_json("--sprt", book, "none", *quick, "--max-games", 13, "--seed", 1, "--pgn", games)
    assert (found["decision"], found["games"], found["distinct_games"]) == ("continue", 12, 12)
    assert found["wins"] + found["draws"] + found["losses"] == 12 == 2 * sum(found["pentanomial"])
    counts = ",".join(map(str, found["pentanomial"]))
    assert found["llr"] == cli_json("stats", "--counts", counts)["llr"]
    assert book.read_bytes() == before
    played = pgn_games(games)
    assert [game.headers["White"][0] for game in played] == list("AB" * 6)
    assert all(game.next().comments == ["book"] and not game.errors for game in played[::2])
    won = [game.headers["Result"] == ("1-0", "0-1")[n % 2] for n, game in enumerate(played)]
    assert sum(won) == found["wins"]


def test_book_that_drops_a_piece_is_rejected(quick, book):
    drops = {"e2e4": EVEN} | {
        f"e2e4 {reply.uci()} f1a6": EVEN
        for reply in chess.Board(
            "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"
        ).legal_moves
        if reply.uci() != "b7b5"
    }
    bounds = ["--model", "logistic", "--elo1", 100, "--alpha", 0.001, "--max-games", 400]
    found = cli_json("--sprt", make_book(book, drops), "none", *quick, *bounds, "--seed", 1)
    assert found["decision"] == "H0"
    assert found["llr"] <= found["lower"]
    assert ("is worse" if found["elo_high"] < 0 else "not better") in found["summary"]


def test_repeats_never_make_a_winner(book):
    wins = make_book(book, {"e2e4": EVEN})
    engine = scripted("--line", FOOLS_MATE, "--line", "e2e4 f7f6 d2d4 g7g5 d1h5")
    found = cli_json("--sprt", wins, "none", "--engine", engine, "--depth", 1, "--elo1", 200)
    assert found["wins"] == found["games"] > 50
    assert (found["decision"], found["distinct_games"], found["degenerate"]) == (
        "continue",
        2,
        True,
    )
    assert "only 2 of" in found["summary"]


def test_a_loss_that_recurs_counts_each_time(quick, book, tmp_path):
    """With White, A is mated in two games of three."""
    make_book(book, {"f2f3": EVEN, "g2g4": EVEN, "e2e4": EVEN, "f2f3 e7e5 g2g4": EVEN})
    make_book(book, {"g2g4 e7e5 f2f3": EVEN})
    mates = ["f2f3 e7e5", FOOLS_MATE, "g2g4 e7e5", "g2g4 e7e5 f2f3 d8h4"]
    other = make_book(tmp_path / "b.sqlite", dict.fromkeys(mates, EVEN))
    found = cli_json("sprt", book, other, *quick, "--seed", 1, "--elo1", 50)
    assert 2 * sum(found["pentanomial"]) == found["games"] > found["distinct_games"]
    assert (found["decision"], found["losses"] > found["wins"]) == ("H0", True)


def test_each_side_has_its_own_settings(quick, book, tmp_path):
    games = tmp_path / "games.pgn"
    flags = ["--set-b", "BookDepth=0", "--max-games", 2, "--pgn", games]
    cli_json("sprt", line_book(book, RUY), book, *quick, *flags)
    assert [game.next().comments == ["book"] for game in pgn_games(games)] == [True, False]


def test_opponent_plays_both_books(quick, tmp_path):
    games = tmp_path / "games.pgn"
    flags = ["--opponent", scripted(), "--seed", 1, "--max-games", 8, "--pgn", games]
    found = cli_json("--sprt", "starter", "none", *quick, *flags)
    assert (found["games"], found["wins"], found["b"]["wins"], found["elo"]) == (8, 4, 4, 0)
    assert [game.headers["White"][0] for game in pgn_games(games)] == list("AOBO" * 2)


@pytest.mark.parametrize(
    ("engine", "limit", "fault", "termination"),
    [
        (["--crash-on", "go"], ["--depth", 1], "crash", "abandoned"),
        (["--say", "e2e5"], ["--depth", 1], "illegal move", "illegal move"),
        (["--ignore", "go"], ["--tc", "0.1", "--watchdog", 0.1], "time forfeit", "time forfeit"),
    ],
)
def test_faults_are_scored_and_reported(book, tmp_path, engine, limit, fault, termination):
    flags = ["--engine", scripted(*engine), *limit, "--max-games", 2, "--pgn", tmp_path / "g.pgn"]
    found = cli_json("--sprt", line_book(book, "e2e4"), "none", *flags)
    assert found["wins"] == 2
    assert found["faults"] == [{"side": "B (none)", "fault": fault, "games": 2}]
    assert {game.headers["Termination"] for game in pgn_games(tmp_path / "g.pgn")} == {termination}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--engine", scripted("--crash-on", "go")], "status 3"),
        (["--engine", scripted("--ignore", "go"), "--watchdog", 0.3], "hangs"),
        (["--engine", scripted("--crash-on", "uci")], "before its uciok"),
        (["--engine", scripted(), "--option", "Hush=1"], "no option Hush"),
        (["--engine", "/no/such/engine"], "/no/such/engine"),
        (["--engine", scripted(), "--opponent", "missing.sqlite"], "no such file"),
    ],
)
def test_broken_setup_stops_early_with_the_cause(flags, cause):
    result = run_cli("--sprt", "starter", "none", "--depth", 1, *flags)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr.splitlines()[-1]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_match_resumes_to_the_same_result(quick, home, tmp_path, ending):
    games = tmp_path / "games.pgn"
    match = ["--sprt", "starter", "none", *quick, "--max-games", 40, "--seed", 3]
    command = [*PROXY, *map(str, [*match, "--pgn", games, "--json"])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=heed_sigint) as first:
        eventually(lambda: len(journaled_rounds(home)) >= 3, 60)
        family = psutil.Process(first.pid).children(recursive=True)
        first.send_signal(getattr(signal, ending))
        output = first.communicate()[0]
    eventually(lambda: not any(map(is_alive, family)))
    assert ending == "SIGKILL" or json.loads(output)["games"] < 40
    finished = journaled_rounds(home)
    with next(home.glob("matches/*.jsonl")).open("a") as journal:
        journal.write('{"round": 19, "games": [{"whi')
    resumed = cli_json(*match, "--pgn", games)
    assert journaled_rounds(home)[: len(finished)] == finished
    assert sorted(journaled_rounds(home)) == list(range(20))
    assert [g.headers["Round"] for g in pgn_games(games)] == [
        f"{n // 2 + 1}.{n % 2 + 1}" for n in range(40)
    ]
    assert resumed == cli_json(*match, "--concurrency", 1)


def test_killed_worker_process_loses_no_pair(quick, home):
    match = ["--sprt", "starter", "none", *quick, "--max-games", 30, "--json"]
    with subprocess.Popen([*PROXY, *map(str, match)], stdout=subprocess.PIPE) as process:
        eventually(lambda: journaled_rounds(home), 60)
        next(p for p in psutil.Process(process.pid).children() if p.children()).kill()
        assert json.loads(process.communicate()[0])["games"] == 30
    assert sorted(journaled_rounds(home)) == list(range(15))


def test_journal_of_another_match_is_refused(quick, tmp_path):
    match = ["--sprt", "starter", "none", *quick, "--max-games", 2, "--journal", tmp_path / "j"]
    cli_json(*match)
    assert "other nodes" in run_cli(*match, "--nodes", 201).stderr
    (tmp_path / "j").write_text("my notes\n")
    assert "not a match journal" in run_cli(*match, "--fresh").stderr
    assert (tmp_path / "j").read_text() == "my notes\n"


def test_self_play_teaches_both_sides_with_the_filter_off(quick, book):
    make_book(book, {"e2e4": (100, 100, 300), "d2d4": (9, 0, 0)})
    found = cli_json(
        "train", book, *quick, "--games", 10, "--seed", 1, "--set", "BookTolerance=500"
    )
    assert found["learned_games"] == found["distinct_games"] > 5
    assert [game["color"] for game in games_in(book)] == ["white", "black"] * found["learned_games"]
    assert sum(shown(book)["d2d4"]["learned"]) > 0


def test_training_meets_each_opponent_and_creates_the_book(quick, book):
    opponents = ["--opponent", "none", "--opponent", scripted("--name", "Weak")]
    cli_json("train", book, *quick, "--games", 4, *opponents)
    for name in ("Opponent (none)", "Weak"):
        assert cli_json("book", "forget", book, "--opponent", name)["games"] == 2


def test_training_games_count_once_when_replayed_or_learned_from_pgn(quick, book, tmp_path):
    train = [
        "train",
        line_book(book, "e2e4"),
        *quick,
        "--games",
        4,
        "--opponent",
        "none",
        "--seed",
        1,
    ]
    train += ["--set", "BookDepth=0"]
    assert cli_json(*train, "--pgn", tmp_path / "g.pgn")["learned_games"] == 4
    assert cli_json(*train)["learned_games"] == 0
    assert cli_json("book", "learn", book, tmp_path / "g.pgn", "--player", "Learner")["added"] == 0
    assert len(games_in(book)) == 4


def test_undecided_gate_goes_on_with_the_same_training(quick, book, home):
    train = ["train", line_book(book, RUY), *quick, "--games", 2, "--gate", "--max-games"]
    first, second = cli_json(*train, 4), cli_json(*train, 6)
    assert first["rejected_book"] == second["rejected_book"]
    assert sorted(journaled_rounds(home)) == [0, 0, 1, 2]
    cli_json(*train, 2)
    assert len(journaled_rounds(home)) == 4


@pytest.mark.parametrize("passes", [True, False])
def test_gate_replaces_only_a_book_that_proves_better(quick, book, passes):
    # Bounds this lopsided decide quickly, whichever book is truly better.
    bounds = ["--elo0", -200, "--elo1", -150] if passes else ["--elo0", 150, "--elo1", 200]
    before = line_book(book, RUY).read_bytes()
    found = cli_json("train", book, *quick, "--games", 4, "--gate", *bounds, "--seed", 1)
    assert found["replaced"] is passes
    assert found["gate"]["decision"] == ("H1" if passes else "H0")
    kept = found["old_book" if passes else "rejected_book"]
    assert (len(games_in(book)), len(games_in(kept))) == ((8, 0) if passes else (0, 8))
    assert passes or book.read_bytes() == before


def test_snapshot_holds_what_a_running_proxy_has_learned(start, book, tmp_path):
    proxy = start("--engine", scripted(), "--book", line_book(book, RUY))
    proxy.go()
    proxy.sync("gameover win")
    eventually(lambda: games_in(book))
    copy = tmp_path / "copy.sqlite"
    cli_json("book", "snapshot", book, copy)
    assert shown(copy)["e2e4"]["learned"] == [1, 0, 0]
    assert list(tmp_path.glob("copy*")) == [copy]
    assert "exists already" in run_cli("book", "snapshot", book, copy).stderr


def test_gate_does_not_bring_back_what_was_forgotten_meanwhile(quick, book):
    cli_json("book", "grow", line_book(book, RUY), *quick[:4], "--positions", 3, "--nodes", 200)
    command = ["train", book, *quick, "--games", 2, "--analysis", 0, "--gate"]
    command += ["--elo0", -200, "--elo1", -150, "--seed", 1, "--max-games"]
    assert not cli_json(*command, 2)["replaced"]
    cli_json("book", "forget", book, "--analysis")
    assert cli_json(*command, 400)["replaced"]
    assert cli_json("book", "summary", book)["analysed"] == 0


def test_void_rounds_leave_the_pgn_and_the_book(book, tmp_path):
    mended, out = tmp_path / "mended", tmp_path / "games.pgn"
    engine = scripted("--broken-until", mended)
    command = ["train", line_book(book, "e2e4"), "--engine", engine, "--depth", 1, "--games", 8]
    command += ["--max-moves", 2, "--analysis", 0, "--pgn", out, "--opponent", "none"]
    assert "forfeited" in run_cli(*command).stderr
    assert (pgn_games(out), games_in(book)) == ([], [])
    mended.touch()
    assert cli_json(*command)["faults"] == []
    assert [game.headers["Termination"] for game in pgn_games(out)] == ["adjudication"] * 8


def test_a_short_write_tears_no_game(quick, tmp_path):
    out = tmp_path / "games.pgn"
    out.write_text(mine := pgn(RUY, "1-0") * 3000)
    limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (len(mine) + 300,) * 2)
    command = [*PROXY, *map(str, ["sprt", "none", "none", *quick, "--max-games", 2, "--pgn", out])]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert (done.returncode, str(out) in done.stderr, out.read_text() == mine) == (1, True, True)
