"""The flags that `sprt` and `train` share, and what they become."""

from collections.abc import Callable
from typing import Any

import click

from uci_proxy.cli.common.arguments import (
    Flags,
    assignments,
    engine_flags,
    engine_from,
    set_flag,
    together,
)
from uci_proxy.cli.common.output import warn
from uci_proxy.cli.common.parameters import COUNT, FILE, NUMBER, Number, html_flags, json_flag
from uci_proxy.cli.common.pool_flags import pool_flags, pool_from
from uci_proxy.folders import NO_BOOK
from uci_proxy.match.coordinator import Logistics
from uci_proxy.match.forecast import usual_play_out
from uci_proxy.match.lineup import Conditions, Opponent
from uci_proxy.match.openings import Suite
from uci_proxy.match.setup import USUAL_CLOCK, Adjudication, Judging, Limits, Streak, TimeControl
from uci_proxy.match.standings import Question
from uci_proxy.proxy.config import load_config
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.sprt import Sprt

_LIMITS = Limits()
option = click.option


def _streak(text: str) -> Streak:
    numbers = text.split(",")
    if len(numbers) not in (2, 3) or not all(map(str.isdecimal, numbers)) or not int(numbers[1]):
        raise ValueError("expected whole numbers, as in 600,3 or 10,8,40")
    return Streak(*map(int, numbers))


test_flags: Callable[[Any], Any] = together(
    option("--elo0", type=NUMBER, default=0.0, help="The difference under H0."),
    option("--elo1", type=NUMBER, default=20.0, help="The difference under H1."),
    option("--alpha", type=NUMBER, default=0.05, help="The chance of a false H1."),
    option("--beta", type=NUMBER, default=0.05, help="The chance of a false H0."),
    option(
        "--model",
        type=click.Choice([model.value for model in Model], case_sensitive=False),
        default=Model.NORMALIZED.value,
        help="The unit of the bounds.",
    ),
)

match_flags: Callable[[Any], Any] = together(
    engine_flags,
    set_flag,
    option("--opponent", "opponents", metavar="BOOK|CMD", multiple=True, help="A third player."),
    option(
        "--opponent-book",
        metavar="BOOK",
        multiple=True,
        help="For an opposing engine: once for all, or once for each --opponent.",
    ),
    option(
        "--opponent-odds",
        metavar="TIMES",
        type=Number(0.001, 1000),
        multiple=True,
        help="Its time or nodes, as a multiple of ours: once for all, or once for each.",
    ),
    option("--opponent-option", "opponent_options", metavar="NAME=VALUE", multiple=True),
    option("--opponent-depth", type=COUNT, help="The third player searches just this deep."),
    option("--tc", metavar="TC", type=TimeControl.parse, help="As in 10+0.1. Default: 1+0.01."),
    option("--nodes", type=COUNT, help="Nodes a move."),
    option("--depth", type=COUNT, help="Depth a move."),
    option("--movetime", metavar="MS", type=COUNT, help="Milliseconds a move."),
    option("--jitter", type=Number(0, 1), default=_LIMITS.jitter, help="Of --nodes."),
    option("--margin", type=Number(0), default=_LIMITS.margin, help="Seconds of grace."),
    option(
        "--watchdog",
        type=Number(0, min_open=True),
        default=_LIMITS.watchdog,
        help="Seconds for a search without a clock, and for an engine's first one.",
    ),
    option("--openings", type=FILE, help="A PGN or EPD suite; each opening is played as a pair."),
    option("--opening-plies", metavar="N", type=COUNT, help="Of each PGN line. Default: all."),
    option(
        "--opening-order",
        type=click.Choice(["sequential", "random"], case_sensitive=False),
        default="sequential",
    ),
    option("--resign", metavar="CP,MOVES", type=_streak, help="Adjudicate wins, as in 600,3."),
    option("--draw", metavar="CP,MOVES[,FROM]", type=_streak, help="And draws, as in 10,8,40."),
    option("--max-moves", type=COUNT, default=Adjudication().max_moves, help="Then it is a draw."),
    test_flags,
    option("--three-way", is_flag=True, help="A is better, B is better, or neither by --elo1."),
    option("--single", is_flag=True, help="Test on single games, not on pairs."),
    option("--max-games", type=COUNT, help="End the test undecided after this many."),
    option("--hours", type=Number(0, min_open=True), help="Or after this long, with its estimate."),
    option(
        "--judge-at",
        metavar="PLY",
        type=click.IntRange(1, 400),
        help="Score the test's games there, by a referee's evaluation and the clocks. Try 30.",
    ),
    option(
        "--play-out",
        metavar="SHARE",
        type=Number(0, 1),
        help="Of the judged games, played to the end as a check. Default: 0.1; from 30+0 on, 0.",
    ),
    option(
        "--referee",
        metavar="CMD",
        default="",
        help="The engine that judges. Default: the config file's analysis_engine, or Stockfish.",
    ),
    pool_flags,
    option("--pgn", type=FILE, help="Append the games to this file."),
    option("--journal", type=FILE, help="Keep the match here, not in the data folder."),
    option("--fresh", is_flag=True, help="Do not resume an earlier run."),
    option("--seed", type=click.IntRange(0), default=0, help="0 seeds from the system."),
    html_flags,
    json_flag,
)


def conditions_from(flags: Flags) -> Conditions:
    nodes, depth, movetime = (flags[name] or 0 for name in ("nodes", "depth", "movetime"))
    clock = flags["tc"] or (None if nodes or depth or movetime else USUAL_CLOCK)
    for name in ("opponent_depth", "opponent_book", "opponent_odds"):
        if flags[name] and not flags["opponents"]:
            raise click.UsageError(
                f"--{name.replace('_', '-')} needs an --opponent, such as 'none'."
            )
    if flags["opponent_odds"] and (flags["opponent_depth"] or not (clock or nodes or movetime)):
        raise click.UsageError(
            "--opponent-odds scales a clock, --nodes or --movetime, not a depth."
        )
    books, odds = _for_each(flags, "opponent_book", NO_BOOK), _for_each(flags, "opponent_odds", 1.0)
    guards = flags["jitter"], flags["margin"], flags["watchdog"]
    limits = Limits(clock, nodes, depth, movetime, *guards)
    return Conditions(
        limits,
        Adjudication(flags["resign"], flags["draw"], flags["max_moves"]),
        engine_from(flags),
        list(map(Opponent, flags["opponents"], books, odds)),
        assignments(flags["opponent_options"]),
        flags["opponent_depth"] or 0,
        _judging(flags, limits),
    )


def _judging(flags: Flags, limits: Limits) -> Judging | None:
    if not flags["judge_at"]:
        if flags["referee"]:
            raise click.UsageError("--referee goes with --judge-at, as in --judge-at 30.")
        return None
    share = usual_play_out(limits) if flags["play_out"] is None else flags["play_out"]
    return Judging(flags["judge_at"], share, load_config(flags["config"]).referee(flags["referee"]))


def _for_each(flags: Flags, name: str, usual: object) -> list[Any]:
    values, count = list(flags[name] or [usual]), len(flags["opponents"])
    if len(values) not in (1, count):
        raise click.UsageError(
            f"Give --{name.replace('_', '-')} once, or once for each --opponent."
        )
    return values if len(values) == count else values * count


def sprt_from(flags: Flags) -> Sprt:
    return Sprt(flags["elo0"], flags["elo1"], flags["alpha"], flags["beta"], Model(flags["model"]))


def question_from(flags: Flags) -> Question:
    most, play_all = flags["max_games"] or 0, flags.get("play_all", False)
    modes = flags["three_way"], flags["single"]
    return Question(sprt_from(flags), *modes, most, play_all, flags["hours"] or 0)


def logistics_from(flags: Flags, conditions: Conditions) -> Logistics:
    if flags["opening_plies"] and not flags["openings"]:
        raise click.UsageError("--opening-plies goes with --openings.")
    if flags["openings"] and flags["pgn"] and flags["openings"].resolve() == flags["pgn"].resolve():
        raise click.UsageError("--pgn would write into the --openings. Name another file.")
    is_shuffled = flags["opening_order"] == "random"
    suite = flags["openings"] and Suite(flags["openings"], flags["opening_plies"], is_shuffled)
    pool = pool_from(flags, conditions.engine)
    return Logistics(
        pool, flags["journal"], flags["pgn"], flags["fresh"], flags["seed"], warn, suite
    )
