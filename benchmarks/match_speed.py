"""Games per second as a ratio to fastchess: whole processes, Stockfish at 1,000 nodes.

python benchmarks/match_speed.py      (fastchess must be on PATH)
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import chess

from uci_proxy.engine.command import engine_command

[STOCKFISH] = engine_command("stockfish")
GAMES, RUNS, CONCURRENCY = 300, 3, os.cpu_count()


def pace(command, folder):
    """Games and plies per second."""
    pgn = folder / "games.pgn"
    pgn.unlink(missing_ok=True)
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    plies = list(map(int, re.findall(r'\[PlyCount "(\d+)"', pgn.read_text())))
    return len(plies) / seconds, sum(plies) / seconds


def write_openings(path):
    """fastchess cannot vary its nodes, so quiet first moves keep its games apart."""
    rng, lines = random.Random(1), []
    for _ in range(GAMES):
        board = chess.Board()
        for _ in range(4):
            steps = board.generate_legal_moves(board.pawns, chess.BB_RANK_3 | chess.BB_RANK_6)
            board.push(rng.choice(list(steps)))
        lines.append(board.epd())
    path.write_text("\n".join(lines))


def main():
    ours = [sys.executable, "-m", "uci_proxy", "--sprt", "none", "none", "--nodes", 1000]
    ours += ["--max-games", GAMES, "--play-all", "--concurrency", CONCURRENCY, "--pgn", "games.pgn"]
    theirs = ["fastchess", "-engine", "name=A", "-engine", "name=B", "-each", f"cmd={STOCKFISH}"]
    theirs += ["nodes=1000", "-rounds", GAMES // 2, "-concurrency", CONCURRENCY, "-maxmoves", 300]
    theirs += ["-openings", "file=openings.epd", "format=epd", "-pgnout", "file=games.pgn"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["UCI_PROXY_HOME"] = name
        write_openings(folder / "openings.epd")
        runs = [(pace(ours, folder), pace(theirs, folder)) for _ in range(RUNS)]
    for index, unit in enumerate(("games", "plies")):
        ratios = [mine[index] / other[index] for mine, other in runs]
        rate = statistics.median(mine[index] for mine, _ in runs)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{unit}/s: {statistics.median(ratios):.2f}x fastchess ({spread}); ours {rate:.1f}")


if __name__ == "__main__":
    main()
