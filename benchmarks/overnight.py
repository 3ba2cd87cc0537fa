"""What games and a night of `book grow` gain over the fresh install, against one opponent.

python benchmarks/overnight.py FOLDER OPPONENT.bin|none STEP...

The steps are `learn:GAMES`, `grow:HOURS`, and `test:GAMES` of the book as it then is. A test may
name another opponent, as in `test:300:other.bin`; it is then a stranger. Games are played under
fastchess, and end after the opening. Tests are judged there, and teach nothing. With `test`
as the first step, the book is the fresh install. Stockfish analyses. The same command goes on.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from beside import CLOCK, judged, play, referee_at
from judging import run
from yardstick import field

from uci_proxy.match.setup import TimeControl

BOOK = Path("book.sqlite")


def games(flags, step, count, plain, name, learns):
    theirs, _ = field(argparse.Namespace(**vars(flags), plain=plain))[
        "a" if plain.name == "none" else "b"
    ]
    options = f"BookFile={BOOK.absolute()}", f"BookOpponent={name}", f"BookLearn={learns}"
    play(flags, sys.executable, theirs, pgn := Path(f"{step}.pgn"), int(count), options)
    return pgn


def arguments():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("opponent", help="a Polyglot book, or none")
    parser.add_argument("steps", nargs="+")
    parser.add_argument("--engine", default="stockfish", help="that plays, for both sides")
    parser.add_argument("--tc", type=TimeControl.parse, default=CLOCK)
    parser.add_argument("--moves", type=int, default=20, help="after which a game ends")
    return parser.parse_args()


def main():
    flags, here = arguments(), Path.cwd()
    referee = referee_at(flags.moves)
    flags.folder.mkdir(exist_ok=True)
    os.chdir(flags.folder)
    os.environ["UCI_PROXY_HOME"] = str(Path("home").absolute())
    if not BOOK.exists():
        run("book", "snapshot", "starter", BOOK)
    for number, (step, size, *other) in enumerate(own.split(":") for own in flags.steps):
        name, said = f"{number}-{step}", Path(f"{number}-{step}.txt")
        if not said.exists() and step == "grow":
            done = run("book", "grow", BOOK, "--hours", size, "--concurrency", 1)
            said.write_text(
                f"{done['analyses']} analyses, {json.dumps(done['opponents'][0]['book_moves'])}"
            )
        elif not said.exists():
            theirs, who = (other[0], "Stranger") if other else (flags.opponent, "Rival")
            pgn = games(flags, name, size, here / theirs, who, str(step == "learn").lower())
            said.write_text(str(judged(pgn, referee, flags.tc)) if step == "test" else "played")
        print(step, size, *other, said.read_text(), flush=True)
    referee.close()


if __name__ == "__main__":
    main()
