"""How well a wide analysis, or our own last search, predicts the move of an engine that thinks.

python benchmarks/thinking_replies.py ENGINE POSITIONS
"""

import math
import random
import sys

import chess

from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.engine.spec import Engine
from uci_proxy.game.keys import position_key
from uci_proxy.game.line import Line
from uci_proxy.stats.choice import Skill
from uci_proxy.stats.swing import distances


def opening(rng):
    board = chess.Board()
    for _ in range(rng.randrange(6, 20)):
        if games := theory_at(position_key(board)):
            board.push_uci(rng.choices(list(games), games.values())[0])
    return Line.of(board)


def thought(analyst, line, rng):
    analyst.forget()
    [move] = analyst.analyse(line, rng.randrange(40_000, 120_000), 1).search.scores
    return move


def is_as_expected(analyst, rng):
    analyst.forget()
    ours = analyst.analyse(before := opening(rng), 120_000, 1).search
    line = before.then(before.board().parse_uci(*ours.scores).uci())
    return ours.sequel.startswith(line.board().parse_uci(thought(analyst, line, rng)).uci())


def main(engine, positions):
    rng, analyst, turns = random.Random(1), Analyst(Engine(engine), Measure.NODES, 30), []
    for line in (opening(rng) for _ in range(int(positions))):
        analyst.forget()
        scores = analyst.analyse(line, 100_000, 4).search.scores
        move = thought(analyst, line, rng)
        gaps = distances({move: [cp] for move, cp in scores.items()})
        turns.append(({move: own[0] for move, own in gaps.items()}, move))
    rng = random.Random(1)
    print(f"As expected: {sum(is_as_expected(analyst, rng) for _ in turns) / len(turns):.0%}")
    analyst.close()
    ranks = [list(gaps).index(move) if move in gaps else None for gaps, move in turns]
    print("By rank:", *(f"{ranks.count(rank) / len(ranks):.0%}" for rank in (0, 1, 2, 3, None)))

    def loss(skill):
        return -sum(math.log(skill.chances(gaps)[move]) for gaps, move in turns if move in gaps)

    skills = [Skill(s / 1000, c / 10) for s in range(2, 30) for c in range(4, 13)]
    print("Likeliest:", min(skills, key=loss))


if __name__ == "__main__":
    main(*sys.argv[1:])
