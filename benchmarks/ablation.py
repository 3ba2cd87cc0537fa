"""What each mechanism of the model earns, by the judged test. Repeat the command to go on.

python benchmarks/ablation.py FOLDER TRAINED.sqlite OPPONENT.bin GAMES --tc 0.5+0.005 ...

Each variant values the same games and analyses anew. It is exported as Polyglot, which freezes its
choices, and meets an engine with no book and one with OPPONENT.bin. So does any .bin in FOLDER.
"""

import os
import sys
from pathlib import Path

from judging import JUDGED, kept

from uci_proxy.book.learn.update import updating
from uci_proxy.book.model.context import ANY_CONTEXT
from uci_proxy.book.model.params import ModelParams
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.snapshot import snapshot
from uci_proxy.book.storage.store import Book
from uci_proxy.formats.exporting import Exporter

VARIANTS = {
    "whole": {},
    "no-lead": {"saved_move": 0},
    "no-sharpness": {"most_sharpness": 1},
    "no-met-replies": {"unforeseen_visits": 1e9},
    "no-kept-moves": {"kept_searches": 0},
    "no-results": {"surprise": 1e9, "unit_games": 8e4, "most_games": 1.5e6},
}


def export_variant(trained, name, changes):
    path = Path(f"{name}.sqlite")
    with Book.read(trained) as source:
        snapshot(source, path)
    with Book.write(path) as book:
        book.params = ModelParams(**changes)
        with updating(book) as update:
            update.rebuild()
        Exporter(book, Policy(depth=1000), ANY_CONTEXT).write(path.with_suffix(".bin"))


def main(folder, trained, opponent, games, *flags):
    trained, opponent = Path(trained).absolute(), Path(opponent).absolute()
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    os.environ.setdefault("UCI_PROXY_HOME", "home")
    for name, changes in VARIANTS.items():
        if not Path(f"{name}.bin").exists():
            export_variant(trained, name, changes)
    for book in sorted(Path().glob("*.bin"), reverse=True):
        fixed = ("--play-all", "--play-out", 0, "--max-games", games)
        found = [
            kept("ablation", book, other, *JUDGED, *fixed, *flags) for other in ("none", opponent)
        ]
        cells = ("{elo:+.0f} ±{elo_error:.0f} ({book_moves[a]:.1f})".format(**own) for own in found)
        print(book.stem, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
