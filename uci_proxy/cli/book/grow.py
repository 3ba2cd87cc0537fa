"""The `book grow` and `book prepare` commands."""

import contextlib
import math
import signal
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
import psutil

from uci_proxy.analysis import grow as growth
from uci_proxy.analysis.analyst import Analyst, Measure
from uci_proxy.analysis.frontier import USUAL_TABLE_DEPTH, Focus
from uci_proxy.analysis.measuring import measure_once, stronger_analyst
from uci_proxy.book.choose.usual import Opponent, only_opponent, played_context, usual_opponents
from uci_proxy.book.learn.current import open_for_learning
from uci_proxy.book.learn.played import store_abandoned
from uci_proxy.book.model.context import ANY_CONTEXT, Context, name_id
from uci_proxy.book.model.searches import MoveSearch, Origin, may_replace
from uci_proxy.book.storage.engines import node_share
from uci_proxy.book.storage.moves import count_analysed
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools.editing import check_target
from uci_proxy.book.tools.opponents import opponent_named
from uci_proxy.cli.common.arguments import (
    Flags,
    announce_engine,
    board_from,
    color_flag,
    create_if_missing,
    engine_flags,
    engine_from,
    fen_flag,
    layered_policy,
    moves_flag,
    opponents_flag,
    set_flag,
    tc_flag,
    together,
)
from uci_proxy.cli.common.output import print_json, print_table, warn
from uci_proxy.cli.common.parameters import COUNT, FILE, PLAYED_BOOK, Number, html_flags, json_flag
from uci_proxy.cli.common.pool_flags import pool_flags, pool_from
from uci_proxy.cli.common.progress import staged_progress, status_line
from uci_proxy.cli.common.skips import SkipReporter
from uci_proxy.cloud.client import CloudClient
from uci_proxy.cloud.services import CHESSDB, Service
from uci_proxy.engine.spec import Engine
from uci_proxy.errors import UserError
from uci_proxy.formats.layer_files import open_layers
from uci_proxy.formats.scouting import scout, store_scouted
from uci_proxy.game.line import Line
from uci_proxy.game.search import score_text
from uci_proxy.match.contexts import context_for
from uci_proxy.match.setup import Limits
from uci_proxy.report.growth import GrowthReport, Scouting, outlooks, write_growth
from uci_proxy.text import counted

_USUAL_SECONDS = 60.0
_LONG_SECONDS = 1800
"""From this budget on, a minute goes into measuring the engine."""
_IMPOSED = (
    "In {games} of the games the first moves are marked as an opening suite's, and were left out."
    " If they came from {name}'s own book, add --imposed."
)
_TOO_SMALL = (
    "Searches of this size are too small for {}, so few of their moves will be played. Leave the"
    " size out, or give the clock that they are for with --tc."
)
_POSITIVE = Number(0, min_open=True)

_growing_flags: Callable[[Any], Any] = together(
    engine_flags,
    click.option("--hours", type=_POSITIVE, help="Stop after this long."),
    click.option("--seconds", type=_POSITIVE, help="Or this long. With no budget: 60."),
    click.option("--total-nodes", type=COUNT, help="Stop before this many nodes in all."),
    click.option("--positions", type=COUNT, help="Stop after this many analyses."),
    tc_flag,
    click.option(
        "--nodes", type=COUNT, help="A first analysis's size. Default: to suit the clock."
    ),
    click.option("--depth", type=COUNT, help="Or its depth."),
    click.option("--movetime", metavar="MS", type=COUNT, help="Or its time."),
    click.option(
        "--cloud",
        metavar="chessdb",
        callback=lambda _context, _flag, name: _cloud_service(name),
        help="Ask chessdb.cn first, and search only what it does not know.",
    ),
    color_flag("Only for our games with this colour."),
    click.option("--keep-moves", is_flag=True, help="Add none beside imported or preferred moves."),
    set_flag,
    click.option("--watchdog", type=_POSITIVE, default=Limits().watchdog, help="Seconds of grace."),
    pool_flags,
    html_flags,
    json_flag,
)


@click.command()
@click.argument("path", metavar="BOOK", type=PLAYED_BOOK)
@click.option("--follow", is_flag=True, help="Go on beside a tournament, with its new games first.")
@opponents_flag("Along this one's replies.")
@click.option("--traps", is_flag=True, help="Value the opponent's replies at every --depth.")
@moves_flag
@fen_flag
@_growing_flags
def grow(path: Path, opponents: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Make a book better by engine analysis, against the opponents that it meets.

    The clock, the engine and the opponents come from the book's latest games. Each search is
    large enough for its move to be played at that clock.

    With --moves or --fen it grows only from there. Repeat the command to go on; proxies may
    play from the book meanwhile. With --follow it runs on one core at low priority, until Ctrl-C
    or the end of its budget. With --traps it also finds the traps that BookTraps plays for, to
    depth 12 unless --depth is given.

    \b
    Example:
      uci-proxy book grow my.sqlite --hours 8
    """
    if flags["follow"]:
        _go_into_background()
        flags["concurrency"] = flags["concurrency"] or 1
    with open_for_learning(path) as book:
        only = (opponent_named(book, *opponents), opponents[0]) if opponents else None
        done, report = _grow(book, only, flags)
        total = count_analysed(book)
    summary = f"{_text(done)} Analysed positions in {path}: {total}."
    _report(path, done, report, flags["html"], {"analysed": total} if as_json else summary)
    if done.interrupted and not flags["follow"]:
        raise click.ClickException("interrupted. Repeat the command to go on.")


@click.command()
@click.argument("path", metavar="BOOK", type=PLAYED_BOOK)
@click.argument("inputs", metavar="INPUT...", type=FILE, nargs=-1, required=True)
@opponents_flag("As the PGN and your host name it.", required=True)
@click.option("--imposed", is_flag=True, help="Count the moves that are marked as a suite's too.")
@_growing_flags
def prepare(
    path: Path, inputs: tuple[Path, ...], opponents: tuple[str, ...], as_json: bool, **flags: Any
) -> None:
    """Prepare against one opponent, from its games or its book, and then by analysis.

    An INPUT is PGN, a folder of it, or a book of any kind. The proxy uses the preparation when
    UCI_Opponent or BookOpponent has one of the names. A BOOK that does not exist is created from
    the starter book.

    \b
    Example:
      uci-proxy book prepare my.sqlite --opponent "Old Rival" rival.pgn --hours 1
    """
    _size(flags)
    check_target(path)
    with staged_progress({"Reading": "MB"}) as show:
        read = scout(opponents, inputs, flags["imposed"], partial(show, "Reading"))
    list(map(SkipReporter(), read.report.skipped))
    if imposed := sum(own.imposed_plies > 0 for own in read.games):
        warn(_IMPOSED.format(games=imposed, name=opponents[0]))
    create_if_missing(path)
    with open_for_learning(path) as book:
        moves = store_scouted(book, opponents, read)
        done, report = _grow(book, (opponent := name_id(opponents[0]), opponents[0]), flags)
        scouting = Scouting.of(book, layered_policy(path, flags), report.context, opponent)
    counts = {"games": len(read.games), "skipped": len(read.report.skipped)}
    amounts = {"games": len(read.games), "book moves": moves}
    what = " and ".join(counted(count, unit) for unit, count in amounts.items() if count)
    summary = f"Read {what or 'no game'} of {opponents[0]}. {_text(done)}"
    report = report._replace(scouting=scouting)
    _report(path, done, report, flags["html"], counts if as_json else summary)
    if done.interrupted:
        raise click.ClickException("interrupted. Repeat the command to go on.")


def _report(
    path: Path,
    done: growth.Growing,
    report: GrowthReport,
    html: Path | None,
    summary: str | dict[str, int],
) -> None:
    """As text or as JSON, whichever the `summary` is."""
    if html:
        write_growth(html, report, f"{done.engine} analysed. {_text(done)}", like=path)
    if not isinstance(summary, str):
        print_json(summary | _growing_json(done) | report.as_json())
        return
    click.echo(summary)
    for table in report.tables():
        click.echo(f"\n{table.title}")
        print_table(table.headings, table.rows)
    _print_doubts(done)


def _grow(
    book: Book, only: tuple[int, str] | None, flags: Flags
) -> tuple[growth.Growing, GrowthReport]:
    """`only` is one opponent's id and name."""
    store_abandoned(book)
    (measure, size), budget = _size(flags), _budget(flags)
    engine, focus = engine_from(flags, analyses=True), _focus(book.path, flags, size)
    if budget.nodes < size:
        raise click.UsageError("--total-nodes is too small for one analysis. Lower --nodes.")
    player = "" if played_context(book) else _name_of(engine_from(flags), flags["watchdog"])
    if _LONG_SECONDS <= budget.seconds < math.inf and not budget.follows:
        for own in (engine_from(flags), engine):
            _measure(own, flags["watchdog"])
    book.layers = open_layers(focus.policy, warn)

    def context() -> Context:
        return context_for(book, flags["tc"], engine="" if played_context(book) else player)

    def aim() -> Focus:
        opponents = [only_opponent(book, *only)] if only else usual_opponents(book)
        # A size that the user gives may serve another clock, so lines go on behind its moves.
        return focus._replace(opponents=opponents, context=ANY_CONTEXT if size else context())

    opponents, planned = aim().opponents, context()
    # Whoever is first met while it follows is a stranger now.
    newcomers = [Opponent()] * (budget.follows and all(own.id for own in opponents))
    before = outlooks(book, focus.policy, planned, [*opponents, *newcomers])
    with status_line() as show:
        announce = cache(partial(_announce, planned, flags))

        def report(now: growth.Growing) -> None:
            announce(now.engine, now.size * bool(size))
            show(partial(_text, now))

        analyst, pool = (
            partial(Analyst, engine, measure, flags["watchdog"]),
            pool_from(flags, engine),
        )
        done = growth.grow(book, analyst, aim, budget, pool, report, _asker(flags))
    if done.is_complete:
        depth = focus.policy.depth
        warn(f"Nothing is left to analyse: every line is decided, or past BookDepth ({depth}).")
    after = outlooks(book, focus.policy, planned, aim().opponents if budget.follows else opponents)
    return done, GrowthReport.of(planned, before, after)


def _name_of(engine: Engine, watchdog: float) -> str:
    with contextlib.closing(Analyst(engine, Measure.MOVETIME, watchdog)) as analyst:
        return analyst.name


def _measure(engine: Engine, watchdog: float) -> None:
    with contextlib.closing(Analyst(engine, Measure.MOVETIME, watchdog)) as timed:
        try:
            measure_once(timed, warn)
        except UserError as error:
            warn(f"The engine could not be measured: {error}")


def _announce(context: Context, flags: Flags, engine: str, given_size: int) -> None:
    announce_engine(engine)
    if not flags["engine"] and (advice := stronger_analyst(engine)):
        warn(advice)
    search = MoveSearch(Origin.ANALYSIS, 0, given_size, share=node_share(engine))
    if given_size and not flags.get("traps") and not may_replace(search, context.error):
        warn(_TOO_SMALL.format(context.in_words()))


def _cloud_service(name: str | None) -> Service | None:
    if name is not None and name.lower() != CHESSDB.name:
        raise click.BadParameter("it takes chessdb. Lichess serves only in play, by BookCloud.")
    return CHESSDB if name else None


def _asker(flags: Flags) -> growth.AskCloud:
    return partial(CloudClient(flags["cloud"]).ask, tell=warn) if flags["cloud"] else lambda _: None


def _go_into_background() -> None:
    """A service manager may stop it as Ctrl-C does. Workers and engines inherit the priority."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    lowest = 19
    if sys.platform == "win32":
        lowest = psutil.IDLE_PRIORITY_CLASS
    with contextlib.suppress(psutil.Error):
        psutil.Process().nice(lowest)


def _text(done: growth.Growing) -> str:
    answers = f" Positions from the cloud: {done.answers}." * bool(done.answers)
    return f"Analyses made: {done.positions}, in {done.seconds:.0f} s.{answers}"


def _growing_json(done: growth.Growing) -> dict[str, object]:
    doubts = [own._asdict() | {"line": own.line.san()} for own in done.doubts.values()]
    work = {"engine": done.engine, "analyses": done.positions, "seconds": done.seconds}
    work["nodes_a_search"] = done.size
    return work | {"cloud_answers": done.answers, "doubts": doubts}


def _print_doubts(done: growth.Growing) -> None:
    for line, cp, better, better_cp in done.doubts.values():
        click.echo(
            f"Analysis doubts {line.san()}: {score_text(cp)} cp, where {better} has "
            f"{score_text(better_cp)}."
        )


def _size(flags: Flags) -> tuple[Measure | None, int]:
    """Neither, where the size is left to us."""
    given = [(measure, flags[measure]) for measure in Measure if flags[measure]]
    if len(given) > 1:
        raise click.UsageError("Give only one of --nodes, --depth and --movetime.")
    if flags.get("traps"):
        if flags["nodes"] or flags["movetime"] or flags["total_nodes"]:
            raise click.UsageError("--traps goes with --depth, and with --seconds or --positions.")
        return Measure.DEPTH, Measure.DEPTH.in_nodes(flags["depth"] or USUAL_TABLE_DEPTH)
    if not given:
        return Measure.NODES if flags["total_nodes"] else None, 0
    [(measure, amount)] = given
    if flags["total_nodes"] and measure is not Measure.NODES:
        raise click.UsageError(f"--total-nodes goes with --nodes, not with --{measure}.")
    return measure, measure.in_nodes(amount)


def _focus(path: Path, flags: Flags, size: int) -> Focus:
    is_rooted = flags.get("fen") or flags.get("moves")
    root = Line.of(board_from(flags["fen"], flags["moves"])) if is_rooted else None
    policy = layered_policy(path, flags)
    focus = Focus(size, policy, root, color=flags["color"], keeps_moves=flags["keep_moves"])
    if not flags.get("traps"):
        return focus
    depth = flags["depth"] or USUAL_TABLE_DEPTH
    return focus._replace(policy=policy._replace(traps=True), table_depth=depth)


def _budget(flags: Flags) -> growth.Budget:
    seconds, size, positions = (
        flags[name] or math.inf for name in ("seconds", "total_nodes", "positions")
    )
    seconds, follows = min(seconds, 3600 * (flags["hours"] or math.inf)), flags.get("follow", False)
    if min(seconds, size, positions) == math.inf and not follows:
        seconds = _USUAL_SECONDS
    return growth.Budget(seconds, size, positions, follows)
