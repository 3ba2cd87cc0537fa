"""Where real books end, by the number of games that the theory table has there.

python benchmarks/book_ends.py BOOK.bin...
"""

import math
import random
import sys
from pathlib import Path

import chess

from uci_proxy.book.storage.polyglot_file import theory_at, weights_in
from uci_proxy.game.keys import position_key


def turns(book, rng):
    """Of one game between the book and the table: the table's games, and whether the book plays."""
    board, color = chess.Board(), rng.random() < 0.5
    while (moves := theory_at(position_key(board))) and not board.is_repetition(2):
        if board.turn == color:
            games, moves = sum(moves.values()), weights_in(book, position_key(board))
            yield games, bool(moves)
            if not moves:
                return
        board.push_uci(rng.choices(list(moves), moves.values())[0])


def likeliest_half(found):
    def loss(half):
        return -sum(math.log((games if plays else half) / (games + half)) for games, plays in found)

    return min(range(1, 200), key=loss)


def main(*paths):
    for path in map(Path, paths):
        rng = random.Random(1)
        with path.open("rb") as book:
            found = [turn for _ in range(2000) for turn in turns(book, rng)]
        print(f"{path.name}: even odds at {likeliest_half(found)} games, in {len(found)} turns")


if __name__ == "__main__":
    main(*sys.argv[1:])
