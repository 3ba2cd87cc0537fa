"""Engines and hosts that misbehave: no deadlock, and no process left behind."""

import contextlib
import subprocess
import threading

import psutil
import pytest

from tests.support import PROXY, eventually, is_alive, scripted

NO_BOOK = b"setoption name OwnBook value false\nposition startpos\n"


def family(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


@pytest.mark.parametrize(
    ("engine", "lines"),
    [
        (["--flood", "info string more|"], b"go infinite\n"),
        (["--flood", "no end of line "], b"go infinite\n"),
        ([], b"uci\n" * 3000),
        (["--deaf-after", "position"], b"echo long enough to fill the pipe\n" * 20_000),
        (["--ignore", "quit", "--ignore", "stop", "--immortal"], b"go infinite\nstop\n"),
    ],
    ids=["flood", "endless line", "own answers", "deaf engine", "stubborn engine"],
)
@pytest.mark.parametrize("ending", ["quit", "closes input", "closes output"])
def test_a_host_that_has_stopped_reading_can_still_end_it_all(engine, lines, ending):
    command = [*PROXY, "--engine", scripted(*engine)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as proxy:
        proxy.stdin.write(b"isready\n")
        proxy.stdin.flush()
        while proxy.stdout.readline() != b"readyok\n":
            pass
        everyone = family(proxy)

        def talk():
            with contextlib.suppress(BrokenPipeError):
                proxy.stdin.write(NO_BOOK + lines + b"quit\n" * (ending == "quit"))
                if ending == "closes output":
                    proxy.stdout.close()
                    proxy.stdin.write(b"quit\n")
                (proxy.stdin.close if ending == "closes input" else proxy.stdin.flush)()

        threading.Thread(target=talk, daemon=True).start()
        try:
            eventually(lambda: not any(map(is_alive, everyone)), 40)
        finally:
            proxy.kill()


def test_an_endless_line_is_dropped_and_the_engine_replaced(start, tmp_path):
    engine = scripted("--flood", "x", "--once", tmp_path / "cured")
    host = start("--engine", engine, OwnBook="false")
    host.send("position startpos", "go infinite")
    eventually(lambda: host.said("from the engine: it is longer than 1 MB"))
    (tmp_path / "cured").touch()
    assert host.ask("stop", "bestmove")[-1] == "bestmove a2a3"


def test_an_engine_that_hangs_is_stopped_and_then_given_up(start, tmp_path):
    (config := tmp_path / "my.toml").write_text("ready_timeout = 3")
    host = start("--engine", scripted("--ignore", "go"), "--config", config, OwnBook="false")
    assert host.move(go="go movetime 10") == "0000"
    assert host.said("far past its time")


def test_an_engine_that_goes_deaf_on_isready_is_given_up(start, tmp_path):
    (tmp_path / "my.toml").write_text("ready_timeout = 0.3")
    host = start("--engine", scripted("--deaf-after", "isready"), "--config", tmp_path / "my.toml")
    assert host.said("did not answer isready")


def test_an_illegal_move_is_named_and_never_replaced_by_ours(start):
    host = start("--engine", scripted("--say", "e2e5"), OwnBook="false")
    assert host.move() == "e2e5"
    assert host.said("not legal: bestmove e2e5")
