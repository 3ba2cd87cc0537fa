"""The `book grow` command."""

import math
from functools import cache, partial
from pathlib import Path
from typing import Any

import click

from uci_proxy.analysis import grow as growth
from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.analysis.frontier import USUAL_TABLE_DEPTH, Focus
from uci_proxy.book.learn.current import open_for_learning
from uci_proxy.book.learn.pending import store_abandoned
from uci_proxy.cli.arguments import (
    announce_engine,
    board_from,
    engine_flags,
    engine_from,
    fen_flag,
    moves_flag,
    policy_from,
    set_flag,
)
from uci_proxy.cli.output import COUNT, FILE, Number, json_flag, print_json, status_line, warn
from uci_proxy.cli.pool_flags import pool_flags, pool_from
from uci_proxy.game.line import Line
from uci_proxy.match.setup import Limits

_USUAL_SECONDS = 60.0
_USUAL_MOVETIME = 200
_POSITIVE = Number(0, min_open=True)


@click.command()
@click.argument("path", metavar="BOOK", type=FILE)
@engine_flags
@click.option("--seconds", type=_POSITIVE, help="Stop after this long. With no budget: 60.")
@click.option("--total-nodes", type=COUNT, help="Stop before this many nodes in all.")
@click.option("--positions", type=COUNT, help="Stop after this many analyses.")
@click.option("--nodes", type=COUNT, help="The size of a position's first analysis.")
@click.option("--depth", type=COUNT, help="Or its depth.")
@click.option("--movetime", metavar="MS", type=COUNT, help="Or its time. Default: 200.")
@click.option("--traps", is_flag=True, help="Value the opponent's replies at every --depth.")
@moves_flag
@fen_flag
@set_flag
@click.option("--watchdog", type=_POSITIVE, default=Limits().watchdog, help="Seconds of grace.")
@pool_flags
@json_flag
def grow(path: Path, as_json: bool, **flags: Any) -> None:
    """Extend a book by engine analysis, where games go most often or have just been lost.

    With --moves or --fen it grows only from there. Repeat the command to go on; proxies may
    play from the book meanwhile. With --traps it also finds the traps that BookTraps plays
    for, to depth 12 unless --depth is given.

    \b
    Example:
      uci-proxy book grow my.sqlite --seconds 600 --nodes 500000
    """
    (measure, effort), budget = _size(flags), _budget(flags)
    focus = _focus(flags, effort)
    engine, announce = engine_from(flags), cache(announce_engine)
    analyst = partial(Analyst, engine, measure, flags["watchdog"])
    if budget.effort < effort:
        raise click.UsageError("--total-nodes is too small for one analysis. Lower --nodes.")
    with open_for_learning(path) as book, status_line() as show:

        def report(now: growth.Growing) -> None:
            announce(now.engine)
            show(partial(_text, now))

        store_abandoned(book)
        done = growth.grow(book, analyst, focus, budget, pool_from(flags, engine), report)
        total = book.count("analysis")
    if as_json:
        work = {"engine": done.engine, "analyses": done.positions, "seconds": done.seconds}
        print_json(work | {"analysed": total})
    else:
        click.echo(f"{_text(done)} Analysed positions in {path}: {total}.")
    if done.is_complete:
        depth = focus.policy.depth
        warn(f"Nothing is left to analyse: every line is decided, or past BookDepth ({depth}).")
    if done.interrupted:
        raise click.ClickException("interrupted. Repeat the command to go on.")


def _text(done: growth.Growing) -> str:
    return f"Analyses made: {done.positions}, in {done.seconds:.0f} s."


def _size(flags: dict[str, Any]) -> tuple[Measure, int]:
    given = [(measure, flags[measure]) for measure in Measure if flags[measure]]
    if len(given) > 1:
        raise click.UsageError("Give only one of --nodes, --depth and --movetime.")
    if flags["traps"]:
        if flags["nodes"] or flags["movetime"] or flags["total_nodes"]:
            raise click.UsageError("--traps goes with --depth, and with --seconds or --positions.")
        return Measure.DEPTH, Measure.DEPTH.effort(flags["depth"] or USUAL_TABLE_DEPTH)
    usual = Measure.NODES if flags["total_nodes"] else Measure.MOVETIME
    measure, amount = given[0] if given else (usual, 0)
    if flags["total_nodes"] and measure is not Measure.NODES:
        raise click.UsageError(f"--total-nodes goes with --nodes, not with --{measure}.")
    return measure, measure.effort(amount) if amount else Measure.MOVETIME.effort(_USUAL_MOVETIME)


def _focus(flags: dict[str, Any], effort: int) -> Focus:
    is_rooted = flags["fen"] or flags["moves"]
    root = Line.of(board_from(flags["fen"], flags["moves"])) if is_rooted else None
    policy = policy_from(flags["settings"])
    if not flags["traps"]:
        return Focus(effort, policy, root)
    return Focus(effort, policy._replace(traps=True), root, flags["depth"] or USUAL_TABLE_DEPTH)


def _budget(flags: dict[str, Any]) -> growth.Budget:
    limits = [flags[name] for name in ("seconds", "total_nodes", "positions")]
    if not any(limits):
        return growth.Budget(_USUAL_SECONDS)
    return growth.Budget(*(limit or math.inf for limit in limits))
