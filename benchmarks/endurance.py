"""The long runs behind docs/reliability.md. They need the `test` extra.

python benchmarks/endurance.py kills|soak|clock [--engine CMD]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.ordeals import Massacre, soak
from tests.support import Host, cli_json, games_in, pgn_games
from uci_proxy.engine.command import engine_command
from uci_proxy.hosts.program import installed_program


def kills(folder, engine):
    massacre = Massacre(folder, engine, games=2000, seconds_to_live=6)
    massacre.run(proxies=16)
    print(f"{len(massacre.finished)} finished games, {massacre.kills} kills")
    print("Lost, doubled or damaged:", massacre.mistakes())


def memory(folder, engine):
    host, first = Host(["--engine", engine, "--book", folder / "book.sqlite"], folder), None
    for games, size, threads, files in soak(host, 5000, every=500):
        first = first or size
        print(f"{games} games: {size / 1e6:.1f} MB ({size / first:.2f}x),", end=" ")
        print(f"{threads} threads, {files} files", flush=True)
    host.quit()
    print(len(games_in(folder / "book.sqlite")), "games are in the book")


def clock(folder, engine):
    """The proxy around the engine against the bare engine, so both meet the same load."""
    book, games, [bare] = folder / "book.sqlite", folder / "games.pgn", engine_command(engine)
    command = [shutil.which("fastchess") or sys.exit("This needs fastchess on PATH.")]
    command += ["-engine", "name=Proxy", f"cmd={installed_program()}", f"option.EnginePath={bare}"]
    command += [f"option.BookFile={book}", f"option.ResultsPGN={games}"]
    command += ["-engine", "name=Bare", f"cmd={bare}", "-pgnout", f"file={games}"]
    command += "-each tc=1+0.01 -rounds 500 -concurrency 2 -ratinginterval 100".split()  # noqa: SIM905
    command += "-resign movecount=3 score=400 -draw movenumber=34 movecount=6 score=20".split()  # noqa: SIM905
    subprocess.run(command, cwd=folder, check=True)
    tags = [game.headers for game in pgn_games(games)]
    late = [own for own in tags if "time" in own["Termination"]]
    print("Endings:", Counter(own["Termination"] for own in tags))
    print(
        "Lost on time:",
        Counter(own["Black" if own["Result"] == "1-0" else "White"] for own in late),
    )
    print("The book:", cli_json("book", "summary", book), cli_json("book", "check", book))


def main():
    runs = {"kills": kills, "soak": memory, "clock": clock}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("run", choices=runs)
    parser.add_argument("--engine", default="stockfish")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UCI_PROXY_HOME"] = folder
        runs[flags.run](Path(folder), flags.engine)


if __name__ == "__main__":
    main()
