"""The measurements."""

import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bandits import RULES, learn_and_test
from bench import ADJUDICATION, LIMITS, OPPONENTS

from uci_proxy.engine.command import engine_command

CLOCK = "0.1+0.001"
_CLOCK_OPTION = "Move Overhead=0"
"""Stockfish's default reserve would take more than this whole clock."""


def _book(opponent, games):
    return f"trained-{opponent.replace(' ', '-')}-{games}.sqlite"


def learner(bench):
    """One training run each, stopped on the way for shorter tests."""
    for label, opponent in OPPONENTS.items():
        for games in (bench.games // 8, bench.games // 2, bench.games):
            bench.once(("uci-proxy", label, games), _trained, bench, label, opponent, games)


def _trained(name, bench, label, opponent, games):
    growing, copy = _book(label, "growing"), _book(label, games)
    flags = ("--games", games, "--opponent", opponent, *bench.conditions(Path(growing).stem))
    training = bench.run("train", growing, *flags)
    if not (bench.folder / copy).exists():
        bench.run("book", "snapshot", growing, copy)
    tested = bench.games if games == bench.games else bench.games // 4
    cost = training["analysis_seconds"] / training["playing_seconds"]
    return bench.frozen(name, copy, opponent, tested) | {"analysis_cost": cost}


def fixed_books(bench):
    for label, opponent in OPPONENTS.items():
        bench.once(("fixed starter", label, 0), bench.frozen, "starter", opponent, bench.games)
        if opponent != "none":
            bench.once(("no book", label, 0), bench.frozen, "none", opponent, bench.games)


def strangers(bench):
    """The book that was trained against no book, where its training does not apply."""
    books = (_book("no book", bench.games), "starter")
    # Ethereal ignores nodes; 2 ms hold it back, and rarely cut Stockfish short.
    cases = {
        "another engine": (bench.stranger, ("--nodes", LIMITS.nodes, "--movetime", 2)),
        "ten times the nodes": ("none", ("--nodes", 10 * LIMITS.nodes)),
    }
    for label, (opponent, search) in cases.items():
        match = (*books, bench.games, "--opponent", opponent)
        bench.once(
            ("trained less starter", label, bench.games), bench.frozen, *match, search=search
        )


def tournament(bench):
    """The proxy learns under fastchess, with no analysis, and its book is then tested."""
    key = ("tournament less starter", "no book at a clock", bench.games)
    bench.once(key, _after_tournament, bench)


def _after_tournament(name, bench):
    book, games = bench.folder / "tournament.sqlite", bench.folder / "tournament.pgn"
    played = bench.run("book", "summary", book)["games"] if book.exists() else 0
    if played < bench.games:
        _host_tournament(bench, book, games, (bench.games - played + 1) // 2)
    flags = ("--opponent", "none", "--option", _CLOCK_OPTION)
    return bench.frozen(name, book, "starter", 2 * bench.games, *flags, search=("--tc", CLOCK))


def _host_tournament(bench, book, games, rounds):
    fastchess = shutil.which("fastchess") or sys.exit("The tournament needs fastchess on PATH.")
    [engine] = engine_command(bench.engine)
    resign, draw = ADJUDICATION.resign, ADJUDICATION.draw
    command = [fastchess, "-engine", "name=Learner", f"cmd={sys.executable}", "args=-m uci_proxy"]
    command += [f"option.EnginePath={engine}", f"option.BookFile={book}"]
    command += [f"option.ResultsPGN={games}", "-engine", "name=Plain", f"cmd={engine}"]
    command += ["-each", f"tc={CLOCK}", "timemargin=100", f"option.{_CLOCK_OPTION}"]
    command += ["-resign", f"movecount={resign.moves}", f"score={resign.cp}", "twosided=true"]
    command += ["-draw", f"movenumber={draw.from_move}", f"movecount={draw.moves}"]
    command += [f"score={draw.cp}", "-rounds", str(rounds), "-concurrency", "2"]
    with (bench.folder / "fastchess.log").open("a") as log:
        subprocess.run(
            [*command, "-pgnout", f"file={games}"], cwd=bench.folder, check=True, stdout=log
        )


def bandits(bench):
    done = bench.figures()
    with ProcessPoolExecutor() as pool:
        runs = {
            (rule, label): pool.submit(
                learn_and_test,
                *(rule, bench.engine, None if book == "none" else bench.folder / book, bench.games),
            )
            for label, book in OPPONENTS.items()
            for rule in RULES
            if (rule, label, bench.games) not in done
        }
        for key, run in runs.items():
            for games, figure in run.result().items():
                bench.keep((*key, games), figure)
