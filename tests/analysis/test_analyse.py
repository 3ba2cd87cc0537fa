import signal
import sqlite3
import subprocess

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import (
    PROXY,
    RUY,
    cli_json,
    debian_program,
    eventually,
    heed_sigint,
    pgn,
    run_cli,
    scripted,
    tabled,
)
from uci_proxy.stats.curve import expected_score
from uci_proxy.stats.swing import distances, falling_depth, satisficing_depth, swing

KRAMNIK_ANAND = "8/1b1nkp1p/4pq2/1B6/PP1p1pQ1/2r2N2/5PPP/4R1K1 w - - 1 29"
START = {"e2e4": [10, 10, 10, 10, 30], "g2g4": [50, 50, 50, -90, -100], "d2d4": [0, 0, 5, 20, 20]}


def analyse(engine, *flags):
    found = cli_json("analyse", "--engine", engine, "--concurrency", 1, *flags)
    return {move["uci"]: move for move in found["moves"]}


def cached(home):
    with sqlite3.connect(home / "depth-cache.sqlite") as db:
        return db.execute("SELECT rowid, * FROM depth_tables").fetchall()


def test_the_famous_capture_swings_down_at_depth_16(stockfish):
    moves = analyse(stockfish, "--fen", KRAMNIK_ANAND)
    assert len(moves) == chess.Board(KRAMNIK_ANAND).legal_moves.count()
    capture = moves["f3d4"]
    assert (capture["satisficing_depth"], capture["falls_at"]) == (15, 16)
    assert capture["swing"] == min(move["swing"] for move in moves.values()) < -2
    assert capture["sequel"][0] == "Qxd4"


@pytest.mark.parametrize("oddity", [[], ["--bounds"], ["--multipv", 0], ["--multipv", 2]])
def test_every_way_of_reporting_gives_the_same_table(oddity):
    moves = analyse(tabled({"": START}, *oddity), "--depth", 5)
    assert len(moves) == 20
    assert list(moves)[:3] == ["e2e4", "d2d4", "g2g4"]
    assert {move: moves[move]["scores"] for move in START} == START
    assert moves["a2a3"]["scores"] == [-500] * 5
    assert [moves[move]["satisficing_depth"] for move in START] == [None, 3, 4]
    gaps = [expected_score(a, 0.005) - expected_score(b, 0.005) for a, b in [(20, -90), (30, -100)]]
    assert moves["g2g4"]["swing"] == pytest.approx(gaps[0] - 4 * gaps[1])
    assert moves["e2e4"]["swing"] > 0


def test_a_skipped_depth_takes_its_neighbours_value():
    moves = analyse(tabled({"": START}, "--skip", 1, "--skip", 4), "--depth", 5)
    assert moves["g2g4"]["scores"] == [50, 50, 50, 50, -100]


@pytest.mark.parametrize("name", ["stockfish", "ethereal-chess", "toga2", "glaurung", "gnuchess"])
def test_mates_and_stalemates_with_real_engines(name):
    engine = debian_program(name) + " --uci" * (name == "gnuchess")
    moves = analyse(engine, "--fen", "7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "--depth", 5)
    assert next(iter(moves)) == "g1g7"
    assert (moves["g1g7"]["mate"], moves["g1g7"]["scores"][-1]) == (1, 9999)
    assert abs(moves["g1g6"]["scores"][-1]) < 50 < moves["g1g5"]["scores"][-1]
    assert all(len(move["scores"]) == 5 for move in moves.values())


def test_castling_is_named_as_hosts_name_it(stockfish):
    assert analyse(stockfish, "--moves", RUY[:39], "--depth", 2)["e1g1"]["san"] == "O-O"
    shuffled = analyse(stockfish, "--fen", "1k6/8/8/8/8/8/8/1K2R3 w E - 0 1", "--depth", 2)
    assert shuffled["b1e1"]["san"] == "O-O"


def test_results_are_cached_by_engine_and_position(stockfish, home):
    deep = analyse(stockfish, "--depth", 6)
    before = cached(home)
    assert analyse(stockfish, "--depth", 6) == deep
    assert analyse(stockfish, "--depth", 4)["e2e4"]["scores"] == deep["e2e4"]["scores"][:4]
    assert cached(home) == before
    analyse(stockfish, "--depth", 4, "--option", "Hash=1")
    # One name, two programs.
    assert analyse(tabled({"": START}), "--depth", 1) != analyse(tabled({}), "--depth", 1)
    assert len(cached(home)) == 4


def test_a_long_job_goes_on_after_ctrl_c(stockfish, home, tmp_path):
    games = tmp_path / "games.pgn"
    games.write_text(pgn(RUY, "1-0"))
    flags = ["analyse", "--pgn", games, "--engine", stockfish, "--depth", "10"]
    analyse(stockfish, "--depth", 1)
    with subprocess.Popen(
        [*PROXY, *flags, "--concurrency", "1"], stderr=subprocess.PIPE, preexec_fn=heed_sigint
    ) as job:
        eventually(lambda: len(cached(home)) > 1, 60)
        job.send_signal(signal.SIGINT)
        assert b"Repeat the command" in job.communicate(timeout=30)[1]
    before = cached(home)
    positions = cli_json(*flags)["positions"]
    assert [position["played"] for position in positions] == RUY.split()
    assert 1 < len(before) < len(cached(home)) == 11
    assert cached(home)[: len(before)] == before


def test_the_table_and_the_plot_name_the_trap(tmp_path):
    plot = tmp_path / "plot.SVG"
    shown = run_cli("analyse", "--engine", tabled({"": START}), "--depth", 5, "--plot", plot).stdout
    assert "g4 swings down: best at depth 3 (+50), it falls behind at 4" in shown
    assert "g4, falls at 4" in plot.read_text()


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--fen", "nonsense"], 1, "Check --fen"),
        (["--moves", "f3 e5 g4 Qh4"], 1, "no move is legal"),
        (["--plot", "book.sqlite"], 2, ".png"),
        (["--plot", "no/such/folder.png"], 2, "does not exist"),
        (["--slope", "nan"], 2, "0.005"),
        (["--engine", scripted("--crash-on", "go")], 1, "exited"),
        (["--engine", scripted("--score", "none")], 1, "no score"),
    ],
)
def test_bad_input_names_its_cause(stockfish, flags, status, message):
    result = run_cli("analyse", "--engine", stockfish, "--depth", 2, *flags)
    assert (result.exit_code, message in result.stderr) == (status, True), result.output


def test_a_damaged_cache_says_how_to_mend_it(stockfish, home):
    home.mkdir()
    (home / "depth-cache.sqlite").write_text("not a database" * 100)
    assert "delete it" in run_cli("analyse", "--engine", stockfish, "--depth", 1).stderr


@given(st.lists(st.lists(st.integers(-9999, 9999), min_size=4, max_size=4), min_size=1, max_size=6))
def test_only_errors_swing_down_or_satisfice(rows):
    gaps = distances(dict(enumerate(rows)))
    assert all(min(column) == 0 for column in zip(*gaps.values(), strict=True))
    for own in gaps.values():
        depth, fall = satisficing_depth(own), falling_depth(own)
        assert own[-1] > 0 or (swing(own) >= 0 and depth is None and fall is None)
        assert depth is None or (own[depth - 1] == 0 and all(own[depth:]))
        assert depth is None or fall is None or depth < fall <= len(own)
