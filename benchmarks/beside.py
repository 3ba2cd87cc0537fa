"""This fresh install beside another, by the yardstick's games cut at ply 30 and judged.

python benchmarks/beside.py FOLDER OTHER_PYTHON gm2001.bin GAMES

OTHER_PYTHON has the other release installed. Games are kept, so the same command goes on.
"""

import itertools
import math
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from yardstick import COMMENT, OURS, field, games_in, program

from uci_proxy.engine.spec import Engine
from uci_proxy.match.clock import usual_nodes
from uci_proxy.match.judge import starting_curve
from uci_proxy.match.referee import Referee
from uci_proxy.match.setup import Adjudication, Judging, Limits, Setup, Side, TimeControl
from uci_proxy.stats.judge_curve import Standing

CLOCK, MOVES = TimeControl(2, 0.02), 15
UNSEARCHED = re.compile(rb"\bn=0\b")
LEFT = re.compile(rb"tl=([\d.]+)s")


class Judged(NamedTuple):
    elo: float
    error: float
    games: int
    book_moves: float
    ahead: float
    cp: float

    def __str__(self):
        return (
            "{:+.0f} ±{:.0f} Elo in {} games, {:.1f} book moves, {:.1f} ahead, {:+.0f} cp"
        ).format(*self)


def play(flags, python, theirs, pgn, games, options=("BookLearn=false",)):
    ours = f"name={OURS}", f"cmd={python}", "args=-m uci_proxy", f"tc={flags.tc}"
    options = [f"option.{own}" for own in (f"EnginePath={program(flags.engine)}", *options)]
    if (missing := games - len(games_in(pgn))) > 0:
        command = ["fastchess", "-engine", *ours, *options, "-engine", *theirs, "-each"]
        command += ["timemargin=200", "-maxmoves", flags.moves, "-rounds", -(-missing // 2)]
        command += ["-concurrency", 1, "-pgnout", f"file={pgn}", "nodes=true", "timeleft=true"]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def referee_at(moves):
    sides = (Side("A", Engine("stockfish")),) * 2
    return Referee(Setup(sides, Limits(CLOCK), Adjudication(), judging=Judging(2 * moves)))


def judged(pgn, referee, clock=CLOCK):
    """The interval leaves out the doubt about the curve, which all matches here share."""
    curve = starting_curve(usual_nodes(Limits(clock)))
    scores, figures = {True: [], False: []}, []
    for game, raw in games_in(pgn):
        [color], comments = game.side_of(OURS), COMMENT.findall(raw.movetext)
        sides = comments[int(not color) :: 2], comments[int(color) :: 2]
        clocks = [float(LEFT.search(own[-1])[1]) + 30 * clock.increment for own in sides]
        pawns = referee.cp(game.line()) / (100 if color else -100)
        scores[color].append(curve.score(Standing(pawns, math.log2(clocks[0] / clocks[1]))))
        ours, theirs = (len([*itertools.takewhile(UNSEARCHED.search, own)]) for own in sides)
        figures.append((ours, ours - theirs, 100 * pawns))
    mean = statistics.fmean(map(statistics.fmean, scores.values()))
    variance = sum(statistics.variance(own) / len(own) for own in scores.values()) / 4
    means = map(statistics.fmean, zip(*figures, strict=True))
    return Judged(*in_elo(mean, variance), len(figures), *means)


def in_elo(score, variance):
    error = 1.96 * 400 / math.log(10) * variance**0.5 / (score * (1 - score))
    return 400 * math.log10(score / (1 - score)), error


def main(folder, other, plain, games):
    flags = SimpleNamespace(engine="stockfish", plain=Path(plain).absolute(), tc=CLOCK, moves=MOVES)
    pythons = {"this": sys.executable, "other": Path(other).absolute()}
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    os.environ["UCI_PROXY_HOME"] = str(Path("home").absolute())
    referee = referee_at(MOVES)
    for name in "ab":
        found = []
        for who, python in pythons.items():
            play(flags, python, field(flags)[name][0], pgn := Path(f"{who}-{name}.pgn"), int(games))
            found.append(judged(pgn, referee))
            print(f"{pgn.stem}: {found[-1]}", flush=True)
        ours, theirs = found
        print(
            f"difference: {ours.elo - theirs.elo:+.1f} ±{math.hypot(ours.error, theirs.error):.1f}"
        )
    referee.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
