"""How a search's error falls with its size, which gives `unit_games` and `trust_power`.

python benchmarks/search_error.py [POSITIONS]

The positions come from the starter book's analyses, and a search of a million nodes is the truth.
"""

import math
import random
import statistics
import sys

from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.book.model.params import GAME_VARIANCE, PARAMS
from uci_proxy.book.model.trust import search_games
from uci_proxy.book.storage.analyses import all_analyses
from uci_proxy.book.storage.store import Book
from uci_proxy.engine.spec import Engine
from uci_proxy.folders import starter_book
from uci_proxy.stats.curve import expected_score

SIZES, TRUTH = (250, 1000, 4000, 16_000, 64_000), 1_000_000


def main(count=80):
    with Book.read(starter_book()) as book:
        lines = [own.line for _, own in all_analyses(book) if len(own.line.moves) >= 8]
    analyst = Analyst(Engine("stockfish"), Measure.NODES, 60)
    errors = {size: [] for size in SIZES}
    for line in random.Random(1).sample(lines, count):
        scores = {}
        for size in (*SIZES, TRUTH):
            analyst.forget()
            cp = next(iter(analyst.analyse(line, size, 1).search.scores.values()))
            scores[size] = expected_score(cp, PARAMS.slope)
        for size in SIZES:
            errors[size].append((scores[size] - scores[TRUTH]) ** 2)
    analyst.close()
    games = {size: GAME_VARIANCE / statistics.fmean(errors[size]) for size in SIZES}
    for size in SIZES:
        print(
            f"{size} nodes: {games[size]:.0f} games; the model has {search_games(size, PARAMS):.0f}"
        )
    logs = ([math.log(value) for value in column] for column in (games, games.values()))
    print(f"power: {statistics.linear_regression(*logs).slope:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
