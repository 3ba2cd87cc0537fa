"""Does the judged test agree with full games, and what does it save? Repeat a command to go on.

python benchmarks/judging.py FOLDER books GAMES.pgn BOOK.bin
python benchmarks/judging.py FOLDER agree 1000 --nodes 1000     (games a pair, then match flags)
python benchmarks/judging.py FOLDER judged 100 --nodes 1000     (tests of a book against itself)
python benchmarks/judging.py FOLDER full 10 --nodes 1000        (the same by full games)
"""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

JUDGED = ("--judge-at", 30)
ADJUDICATION = ("--resign", "600,3", "--draw", "10,8,40")
THIRTY_ELO = ("--model", "logistic", "--elo0", 0, "--elo1", 30)
PAIRS = (
    ("starter", "none"),
    ("grown.sqlite", "none"),
    ("grown.sqlite", "starter"),
    ("imported.sqlite", "starter"),
    ("polyglot.bin", "none"),
    ("trained.sqlite", "none"),
)


def run(*arguments):
    command = [sys.executable, "-m", "uci_proxy", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def timed(*arguments):
    """With the CPU seconds of all its processes. Nobody waits for an engine, so they are polled."""
    seconds = {}
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run, *arguments)
        while not wait([running], 0.25).done:
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    seconds[process] = sum(process.cpu_times()[:2])
    return running.result() | {"cpu": sum(seconds.values())}


def kept(name, *arguments):
    """A match's JSON with its CPU seconds, engines included. It is played only once."""
    path = Path("results", "_".join(map(str, [name, *arguments])).replace("/", "") + ".json")
    if not path.exists():
        found = timed("sprt", *arguments, *ADJUDICATION)
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(found))
    return json.loads(path.read_text())


def books(games, polyglot):
    shutil.copyfile(polyglot, "polyglot.bin")
    run("book", "build", "imported.sqlite", games, "--min-games", 3)
    run("book", "snapshot", "starter", "grown.sqlite")
    run("book", "grow", "grown.sqlite", "--positions", 2000, "--nodes", 100_000)
    run("train", "trained.sqlite", "--games", 500, "--nodes", 1000, "--opponent", "none")


def agree(games, *flags):
    """Every game is judged and then played out, so both estimators see the same games."""
    for a, b in PAIRS:
        whole = ("--play-out", 1, "--play-all", "--max-games", games)
        judged = kept("agree", a, b, *JUDGED, *whole, *flags)
        full = run("stats", "--counts", ",".join(map(str, judged["pentanomial"])))
        figures = (f"{own['elo']:+.0f} ±{own['elo_error']:.0f}" for own in (judged, full))
        audit = "{surplus:+.0f} ±{error:.0f}".format(**judged["played_out"])
        print(a, b, judged["games"], *figures, audit, sep=" | ", flush=True)


def full(tests, *flags):
    found = [kept(f"null{n}", "starter", "starter", *THIRTY_ELO, *flags) for n in range(int(tests))]
    passed = sum(own["decision"] == "H1" for own in found)
    undecided = sum(own["decision"] == "continue" for own in found)
    covered = sum(own["elo_low"] < 0 < own["elo_high"] for own in found)
    print(f"Of {len(found)}: {passed} passed, {undecided} no verdict, {covered} intervals hold 0")
    for name in ("games", "cpu"):
        values = [own[name] for own in found]
        error = 1.96 * statistics.stdev(values) / len(values) ** 0.5
        print(f"{name} a test: {statistics.fmean(values):.1f} ±{error:.1f}")


def judged(tests, *flags):
    full(tests, *JUDGED, *flags)


if __name__ == "__main__":
    folder, step, *rest = sys.argv[1:]
    rest = [os.path.abspath(word) if os.path.isfile(word) else word for word in rest]  # noqa: PTH100, PTH113
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    os.environ["UCI_PROXY_HOME"] = "home"
    {"books": books, "agree": agree, "judged": judged, "full": full}[step](*rest)
