"""What `book prepare` gains over the same budget of `book grow`, against an engine with a book.

python benchmarks/preparation.py FOLDER OPPONENT.bin SECONDS NODES GAMES --nodes 1000 ...
"""

import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from judging import JUDGED, kept, run


def main(folder, opponent, seconds, nodes, games, *flags):
    opponent = Path(opponent).absolute()
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    os.environ.setdefault("UCI_PROXY_HOME", "home")
    if not Path("grown.sqlite").exists():
        played = "--max-games", 200, "--max-moves", 20, "--play-all", "--pgn", "games.pgn"
        engine = run("sprt", opponent, "starter", *played, *flags)["engine"]
        [player] = set(re.findall(r'\[White "(A .*)"', Path("games.pgn").read_text()))
        names = "--opponent", f"{engine} ({opponent.name})", "--opponent", player
        budget = "--seconds", seconds, "--nodes", nodes, "--concurrency", 1
        run("book", "snapshot", "starter", "grown.sqlite")
        with ThreadPoolExecutor(1) as beside:
            growing = beside.submit(run, "book", "grow", "grown.sqlite", *budget)
            run("book", "prepare", "prepared.sqlite", "games.pgn", *names, *budget)
            growing.result()
    size = "--opponent", opponent, "--play-all", "--play-out", 0, "--max-games", games
    found = kept("preparation", "prepared.sqlite", "grown.sqlite", *JUDGED, *size, *flags)
    print("{elo:+.0f} ±{elo_error:.0f} Elo in {games} games;".format(**found), end=" ")
    print("book moves", json.dumps(found["book_moves"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
