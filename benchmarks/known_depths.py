"""Does `profile` rank Stockfish held to three depths in the right order? See docs/depth.md.

python benchmarks/known_depths.py WORK_FOLDER [--engine CMD] [--games N]
"""

import argparse
import random
import subprocess
import sys
from pathlib import Path

import chess
import chess.engine
import chess.pgn

from uci_proxy.book.choose.selection import Candidate, choose
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.store import Book
from uci_proxy.engine.command import engine_command
from uci_proxy.folders import starter_book

DEPTHS = (2, 5, 8)
_VARIED = Policy(depth=8, tolerance=0.1, frequency=0)


def play(engine, book, depth, rng):
    """Against itself, so that the positions stay contested."""
    board, name = chess.Board(), object()
    while isinstance(choice := choose(book, board, _VARIED, rng), Candidate):
        board.push(choice.move)
    while not board.is_game_over(claim_draw=False) and not board.is_repetition():
        board.push(engine.play(board, chess.engine.Limit(depth=depth), game=name).move)
    game = chess.pgn.Game.from_board(board)
    player = f"Depth {depth}"
    game.headers.update(White=player, Black=player, Result=board.result(claim_draw=True))
    return f"{game}\n\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="stockfish")
    parser.add_argument("--games", type=int, default=20, help="for each depth")
    flags, more = parser.parse_known_args()
    flags.folder.mkdir(exist_ok=True)
    rng, games = random.Random(1), flags.folder / "depths.pgn"
    with (
        chess.engine.SimpleEngine.popen_uci(engine_command(flags.engine)) as engine,
        Book.read(starter_book()) as book,
    ):
        texts = [play(engine, book, depth, rng) for _ in range(flags.games) for depth in DEPTHS]
    games.write_text("".join(texts))
    command = ["profile", games, "--engine", flags.engine, "--plot", flags.folder / "depths.svg"]
    subprocess.run([sys.executable, "-m", "uci_proxy", *command, *more], check=True)


if __name__ == "__main__":
    main()
