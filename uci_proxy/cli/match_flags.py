"""The flags that `sprt` and `train` share, and what they become."""

import os
from collections.abc import Callable
from typing import Any

import click

from uci_proxy.cli.arguments import (
    Flags,
    announced_engine,
    assignments,
    engine_flag,
    set_flag,
    together,
)
from uci_proxy.cli.output import COUNT, FILE, html_flag, json_flag, warn
from uci_proxy.match.coordinator import Logistics
from uci_proxy.match.lineup import NO_BOOK, Conditions
from uci_proxy.match.setup import USUAL_CLOCK, Adjudication, Limits, Streak, TimeControl
from uci_proxy.match.standings import Question
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.sprt import Sprt
from uci_proxy.workers.pool import Pool

_LIMITS = Limits()
option = click.option


def _streak(text: str) -> Streak:
    numbers = text.split(",")
    if len(numbers) not in (2, 3) or not all(map(str.isdecimal, numbers)) or not int(numbers[1]):
        raise ValueError("expected whole numbers, as in 600,3 or 10,8,40")
    return Streak(*map(int, numbers))


test_flags: Callable[[Any], Any] = together(
    option("--elo0", type=float, default=0.0, help="The difference under H0."),
    option("--elo1", type=float, default=20.0, help="The difference under H1."),
    option("--alpha", type=float, default=0.05, help="The chance of a false H1."),
    option("--beta", type=float, default=0.05, help="The chance of a false H0."),
    option(
        "--model",
        type=click.Choice([model.value for model in Model], case_sensitive=False),
        default=Model.NORMALIZED.value,
        help="The unit of the bounds.",
    ),
)

match_flags: Callable[[Any], Any] = together(
    engine_flag,
    option("--option", "options", metavar="NAME=VALUE", multiple=True, help="For the engine."),
    set_flag,
    option("--opponent", "opponents", metavar="BOOK|CMD", multiple=True, help="A third player."),
    option("--opponent-book", metavar="BOOK", default=NO_BOOK, help="For an opposing engine."),
    option("--opponent-option", "opponent_options", metavar="NAME=VALUE", multiple=True),
    option("--opponent-depth", type=COUNT, help="The third player searches just this deep."),
    option("--tc", metavar="TC", type=TimeControl.parse, help="As in 10+0.1. Default: 1+0.01."),
    option("--nodes", type=COUNT, help="Nodes a move."),
    option("--depth", type=COUNT, help="Depth a move."),
    option("--movetime", metavar="MS", type=COUNT, help="Milliseconds a move."),
    option("--jitter", type=click.FloatRange(0, 1), default=_LIMITS.jitter, help="Of --nodes."),
    option("--margin", type=click.FloatRange(0), default=_LIMITS.margin, help="Seconds of grace."),
    option(
        "--watchdog",
        type=click.FloatRange(0, min_open=True),
        default=_LIMITS.watchdog,
        help="Seconds for a search without a clock.",
    ),
    option("--resign", metavar="CP,MOVES", type=_streak, help="Adjudicate wins, as in 600,3."),
    option("--draw", metavar="CP,MOVES[,FROM]", type=_streak, help="And draws, as in 10,8,40."),
    option("--max-moves", type=COUNT, default=Adjudication().max_moves, help="Then it is a draw."),
    test_flags,
    option("--three-way", is_flag=True, help="A is better, B is better, or neither by --elo1."),
    option("--single", is_flag=True, help="Test on single games, not on pairs."),
    option("--max-games", type=COUNT, help="End the test undecided after this many."),
    option("--concurrency", type=COUNT, default=os.cpu_count(), help="Games at a time."),
    option("--scheduler", metavar="ADDRESS", default="", help="Play on this Dask cluster."),
    option("--pgn", type=FILE, help="Append the games to this file."),
    option("--journal", type=FILE, help="Keep the match here, not in the data folder."),
    option("--fresh", is_flag=True, help="Do not resume an earlier run."),
    option("--seed", type=click.IntRange(0), default=0, help="0 seeds from the system."),
    html_flag,
    json_flag,
)


def conditions_from(flags: Flags) -> Conditions:
    nodes, depth, movetime = (flags[name] or 0 for name in ("nodes", "depth", "movetime"))
    clock = flags["tc"] or (None if nodes or depth or movetime else USUAL_CLOCK)
    if flags["opponent_depth"] and not flags["opponents"]:
        raise click.UsageError("--opponent-depth needs an --opponent, such as 'none'.")
    if not flags["scheduler"]:
        announced_engine(flags["engine"])
    return Conditions(
        Limits(clock, nodes, depth, movetime, flags["jitter"], flags["margin"], flags["watchdog"]),
        Adjudication(flags["resign"], flags["draw"], flags["max_moves"]),
        flags["engine"],
        assignments(flags["options"]),
        flags["opponents"],
        flags["opponent_book"],
        assignments(flags["opponent_options"]),
        flags["opponent_depth"] or 0,
    )


def sprt_from(flags: Flags) -> Sprt:
    return Sprt(flags["elo0"], flags["elo1"], flags["alpha"], flags["beta"], Model(flags["model"]))


def question_from(flags: Flags) -> Question:
    most, play_all = flags["max_games"] or 0, flags.get("play_all", False)
    return Question(sprt_from(flags), flags["three_way"], flags["single"], most, play_all)


def logistics_from(flags: Flags) -> Logistics:
    pool = Pool(flags["concurrency"], flags["scheduler"])
    return Logistics(pool, flags["journal"], flags["pgn"], flags["fresh"], flags["seed"], warn)
