"""Finding, changing, restarting and ending the wrapped engine."""

import shutil
import sys

import psutil
import pytest

from tests.support import board_after, debian_program, eventually, is_alive, scripted
from uci_proxy.engine.command import engine_command, join_command

OFF_BOOK = "h2h4 h7h5"


def test_crash_in_a_search_restarts_with_options_and_less_time(start, tmp_path):
    heard = tmp_path / "heard"
    engine = scripted("--crash-on", "go", "--once", tmp_path / "crashed", "--heard", heard)
    proxy = start("--engine", engine, Hash=64)
    assert proxy.move(OFF_BOOK, "go wtime 60000 btime 60000") == "a2a3"
    assert proxy.said("exited with status 3")
    *options, position, go = heard.read_text().split("uci\n")[2].splitlines()
    assert options == ["setoption name OwnBook value false", "setoption name Hash value 64"]
    assert position == f"position startpos moves {OFF_BOOK}"
    assert int(go.split()[2]) < 60000 == int(go.split()[4])


@pytest.mark.parametrize("command", ["isready", "ucinewgame", "position", "ponderhit", "stop"])
def test_crash_at_any_point_is_survived(start, tmp_path, command):
    proxy = start("--engine", scripted("--crash-on", command, "--once", tmp_path / "crashed"))
    proxy.sync("ucinewgame", f"position startpos moves {OFF_BOOK}", "go ponder")
    assert (
        proxy.ask("stop" if command == "stop" else "ponderhit", "bestmove")[-1] == "bestmove a2a3"
    )
    assert (tmp_path / "crashed").exists()


def test_killed_stockfish_is_asked_again(start, stockfish):
    proxy = start("--engine", stockfish)
    proxy.position(OFF_BOOK)
    proxy.ask("go movetime 1500", "info depth")
    [engine] = [p for p in psutil.Process(proxy.process.pid).children() if "stockfish" in p.name()]
    engine.kill()
    board_after(f"{OFF_BOOK} {proxy.until('bestmove')[-1].split()[1]}")
    assert proxy.said("Restarting")


def test_option_that_kills_the_engine_is_left_out(start):
    proxy = start("--engine", scripted("--poison", "Hash"), Hash=1024)
    assert proxy.move(OFF_BOOK) == "a2a3"
    assert proxy.said("without the options Hash")


def test_engine_that_always_crashes_gives_up_and_returns_for_the_next_position(start):
    proxy = start("--engine", scripted("--crash-on", "go nodes"))
    assert proxy.move(OFF_BOOK, "go nodes 5") == "0000"
    assert proxy.move(OFF_BOOK) == "a2a3"


def test_hang_at_start_times_out(start, tmp_path):
    config = tmp_path / "c.toml"
    config.write_text("start_timeout = 0.5")
    proxy = start("--engine", scripted("--ignore", "uci"), "--config", config)
    assert proxy.said("timed out")
    assert proxy.move() == "0000"
    assert proxy.quit() == 1


def test_missing_engine_is_an_error_until_the_path_is_corrected(start):
    proxy = start("--engine", "/no/such/engine")
    assert proxy.said("/no/such/engine")
    assert proxy.move() == "0000"
    proxy.set(EnginePath=scripted())
    assert proxy.move(OFF_BOOK) == "a2a3"


def test_found_engine_never_stands_in_for_a_named_one(start):
    proxy = start(EnginePath="/no/such/engine")
    assert proxy.said("/no/such/engine")
    assert proxy.move() == "0000"


def test_bad_new_path_keeps_the_named_engine_and_says_so(start):
    proxy = start("--engine", scripted(), EnginePath="/no/such/engine")
    assert proxy.said("previous engine")
    assert proxy.move(OFF_BOOK) == "a2a3"


def test_engine_changes_after_its_search_and_keeps_the_options(start, tmp_path):
    heard = tmp_path / "heard"
    second = scripted("--name", "Second", "--say", "g2g3", "--heard", heard)
    proxy = start("--engine", scripted(), Hash=64)
    proxy.sync(f"position startpos moves {OFF_BOOK}", "go infinite")
    assert proxy.ask(f"setoption name EnginePath value {second}", "bestmove")[-1].endswith("a2a3")
    proxy.set(EnginePath=second)
    assert proxy.ask("go depth 1", "bestmove")[-1] == "bestmove g2g3"
    assert "id name uci-proxy (Second)" in proxy.ask("uci", "uciok")
    assert heard.read_text().count("uci\n") == 1
    assert "Hash value 64" in heard.read_text()


@pytest.mark.parametrize("ending", ["kill", "quit", "close"])
@pytest.mark.parametrize("engine", ["immortal", "wrapped", "gnuchess"])
def test_no_engine_outlives_the_proxy(start, engine, ending):
    command = scripted("--immortal")
    if engine == "wrapped":
        wrapper = "import subprocess, sys; subprocess.call(sys.argv[1:])"
        command = f"{join_command([sys.executable, '-c', wrapper])} {command}"
    elif engine == "gnuchess":
        command = f"{debian_program('gnuchess')} --uci"
    proxy = start("--engine", command)
    family = psutil.Process(proxy.process.pid).children(recursive=True)
    assert family
    {"kill": proxy.process.kill, "quit": proxy.quit, "close": proxy.process.stdin.close}[ending]()
    proxy.process.wait(20)
    eventually(lambda: not any(map(is_alive, family)))


def test_stockfish_is_found_with_an_empty_path(start, stockfish, monkeypatch, home):
    monkeypatch.setenv("PATH", "")
    if not stockfish.startswith("/usr/"):
        home.mkdir()
        shutil.copy(stockfish, home)
    assert any("(Stockfish" in line for line in start().handshake)


def test_stand_in_plays_and_says_so(start, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("UCI_PROXY_ENGINE_FOLDERS", "")
    proxy = start()
    assert proxy.said("stand-in")
    assert proxy.move("f2f3 e7e5 g2g4", "go movetime 500") == "d8h4"


@pytest.mark.parametrize("written", ["{}", '"{}"', "{} -x", '"{}" -x', " {} "])
def test_engine_paths_with_spaces(tmp_path, written):
    program = tmp_path / "My Engines" / "a b.exe"
    program.parent.mkdir()
    program.touch(0o755)
    assert engine_command(written.format(program)) == [str(program), *["-x"] * ("-x" in written)]
