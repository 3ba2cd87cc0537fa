"""Two tests whose right answers are known, with Stockfish at 1,000 nodes.

python benchmarks/sprt_examples.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import chess


def run(*arguments, folder):
    print("\n$ uci-proxy", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "uci_proxy", *arguments], cwd=folder, check=True)


def write_bishop_giveaway(path):
    """1.e4 and, whatever the reply, 2.Ba6."""
    board = chess.Board()
    board.push_san("e4")
    replies = [board.san(move) for move in board.legal_moves if move.uci() != "b7b5"]
    path.write_text("".join(f"1. e4 {reply} 2. Ba6 1/2-1/2\n" for reply in replies))


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_bishop_giveaway(Path(folder, "giveaway.pgn"))
        run("book", "build", "giveaway.sqlite", "giveaway.pgn", folder=folder)
        match = ["--nodes", "1000", "--fresh", "--seed", "1"]
        giveaway = ["giveaway.sqlite", "none", "--set", "BookDepth=3"]
        run("--sprt", *giveaway, *match, folder=folder)
        run("--sprt", "starter", "starter", *match, "--elo1", "30", folder=folder)


if __name__ == "__main__":
    main()
