"""Matches on a real Dask cluster on loopback, with TLS."""

import json
import subprocess
import sys

import psutil
import pytest

from tests.support import (
    PROXY,
    ROOT,
    cli_json,
    eventually,
    games_in,
    journaled_rounds,
    pgn_games,
    run_cli,
)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, started as the manual says."""
    started = []

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), "--no-dashboard"]
        started.append(subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL))
        return started[-1]

    card = tmp_path / "scheduler.json"
    recipe = cli_json("cluster-key")
    printed = recipe["scheduler"].replace("HOST", "127.0.0.1").replace("KEY", recipe["key"])
    local = printed.split()[2:]
    try:
        dask("scheduler", *local, "--port", 0, "--scheduler-file", card)
        eventually(lambda: card.exists() and card.read_text().rstrip().endswith("}"), 60)
        address = json.loads(card.read_text())["address"]
        own = ["--nthreads", 1, "--no-nanny", "--local-directory"]
        yield (
            address,
            started[0],
            [dask("worker", address, *local, *own, tmp_path / n) for n in "ab"],
        )
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_killed_worker_loses_and_doubles_no_pair(cluster, quick, home, book, tmp_path):
    address, scheduler, workers = cluster
    assert address.startswith("tls://")
    match = ["--sprt", "starter", "none", *quick, "--max-games", 80, "--seed", 5, "--play-all"]
    match += ["--max-moves", 30]
    remote = [*match, "--scheduler", address, "--pgn", tmp_path / "games.pgn", "--json"]
    remote += ["--journal", home / "matches/remote.jsonl"]
    (home / "matches").mkdir(parents=True)
    with subprocess.Popen([*PROXY, *map(str, remote)], stdout=subprocess.PIPE) as process:
        eventually(lambda: all(psutil.Process(worker.pid).children() for worker in workers), 90)
        assert len(journaled_rounds(home)) < 35
        workers[0].kill()
        found = json.loads(process.communicate()[0])
    assert sorted(journaled_rounds(home)) == list(range(40))
    assert len(pgn_games(tmp_path / "games.pgn")) == 80
    assert found == cli_json(*match)

    cli_json("train", book, *quick, "--games", 6, "--opponent", "none", "--scheduler", address)
    assert len(games_in(book)) == 6
    grow = ["book", "grow", book, *quick[:4], "--positions", 12, "--scheduler", address]
    assert cli_json(*grow)["analyses"] == 12
    eventually(lambda: not psutil.Process(workers[1].pid).children())

    endless = [*PROXY, *map(str, ["train", book, *quick, "--scheduler", address])]
    with subprocess.Popen(endless, stderr=subprocess.PIPE, text=True) as process:
        eventually(lambda: len(games_in(book)) > 6, 60)
        scheduler.kill()
        complaint = process.communicate()[1]
    assert "scheduler is gone" in complaint
    assert "Traceback" not in complaint


def test_a_distant_scheduler_without_tls_is_refused_before_any_connection(monkeypatch):
    monkeypatch.setattr("uci_proxy.workers.cluster.Client", None)
    result = run_cli("sprt", "none", "none", "--scheduler", "tcp://scheduler.invalid:8786")
    assert (result.exit_code, "cluster-key" in result.stderr) == (1, True)
