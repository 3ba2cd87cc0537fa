"""What learning is worth, in real games. docs/strength.md has the method and the figures.

python benchmarks/yardstick WORK_FOLDER [--engine CMD] [--only PART ...]

Finished figures are kept in the folder, so the same command goes on after an interruption.
"""

import argparse
from pathlib import Path

import parts
from bench import Bench
from chart import draw, print_table

PARTS = {
    "learner": parts.learner,
    "fixed": parts.fixed_books,
    "strangers": parts.strangers,
    "tournament": parts.tournament,
    "bandits": parts.bandits,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="stockfish")
    parser.add_argument("--stranger", default="ethereal-chess", help="an engine never trained on")
    parser.add_argument("--polyglot", type=Path, default="/usr/share/games/gnuchess/book.bin")
    parser.add_argument("--games", type=int, default=2000, help="to learn from, and to test on")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS))
    flags = parser.parse_args()
    bench = Bench(flags.folder.resolve(), flags.engine, flags.stranger, flags.polyglot, flags.games)
    for name in flags.only:
        PARTS[name](bench)
    print_table(bench.figures())
    draw(bench.figures(), bench.games, bench.folder / "yardstick.svg")


if __name__ == "__main__":
    main()
