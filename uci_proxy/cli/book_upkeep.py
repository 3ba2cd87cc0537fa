"""Commands that keep a book in order."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from uci_proxy.book.learn.current import open_for_learning
from uci_proxy.book.learn.pending import store_abandoned
from uci_proxy.book.storage.book_error import BookError
from uci_proxy.book.tools import checking, forgetting
from uci_proxy.book.tools.summary import facts_of
from uci_proxy.cli.arguments import book_argument, context_flags, context_from, context_text
from uci_proxy.cli.output import COUNT, FILE, TEXT, json_flag, print_json
from uci_proxy.formats.reading import as_book_file, reading
from uci_proxy.game.result import Source

_DATE = click.DateTime(["%Y-%m-%d", "%Y.%m.%d", "%Y-%m-%d %H:%M"])
dry_run_flag = click.option("--dry-run", is_flag=True, help="Only say how many would go.")


@click.command()
@book_argument
@context_flags
@json_flag
def summary(path: Path, as_json: bool, **flags: Any) -> None:
    """Say what a book holds, and how much of it an engine can use. BOOK defaults to your own.

    \b
    Example:
      uci-proxy book summary my.sqlite
    """
    with reading(path) as book:
        facts = facts_of(book, context := context_from(book, flags))
    if as_json:
        print_json(facts)
        return
    sources = ", ".join(f"{count} {source}" for source, count in facts["sources"].items())
    click.echo(
        "{path}: format {format}, {megabytes:.1f} MB\n"
        "{moves} moves in {positions} positions, {analysed} of them analysed\n"
        "{analysed_by_depth} positions searched for traps\n"
        "{imported_games} imported games\n"
        "{games} own games: +{wins} ={draws} -{losses}{known}\n"
        "{bans} banned and {preferences} preferred moves".format(
            path=path, megabytes=facts["bytes"] / 1e6, known=sources and f" ({sources})", **facts
        )
    )
    click.echo(f"{facts['usable_moves']} of the moves can be used by {context_text(context)}")
    for own in facts["imports"]:
        click.echo(f"Imported {own['when'][:10]}: {own['name']}, {own['games']} games")
    if facts["sources"].get(Source.INFERRED):
        stood = "+{wins} ={draws} -{losses}".format(**facts["standings"])
        click.echo(f"Standings of the games that have no result: {stood}")
    if facts["weakened"]:
        click.echo(f"{facts['weakened']} games were played weakened, and taught nothing")
    for name, depth in facts["profiles"].items():
        click.echo(f"{name} looks to depth {depth:.1f}")


@click.command()
@book_argument
@json_flag
def check(path: Path, as_json: bool) -> None:
    """Check a book's file, its games and its counts. Exits with 1 on damage.

    \b
    Example:
      uci-proxy book check my.sqlite
    """
    try:
        with as_book_file(path) as file:
            problems = checking.problems(file)
        failure = BookError(path, f"damaged: {'; '.join(problems[:3])}. See 'book restore'.")
    except BookError as error:
        problems, failure = [str(error)], error
    if as_json:
        print_json({"ok": not problems, "problems": problems})
    if problems:
        raise failure
    if not as_json:
        click.echo(f"{path} is sound.")


@click.command()
@click.argument("path", metavar="BOOK", type=FILE)
@click.option("--min-games", metavar="N", type=COUNT, required=True, help="Drop rarer moves.")
@dry_run_flag
@json_flag
def prune(path: Path, min_games: int, dry_run: bool, as_json: bool) -> None:
    """Drop rarely imported moves. Moves that you have played or marked stay.

    \b
    Example:
      uci-proxy book prune my.sqlite --min-games 5
    """
    with open_for_learning(path) as book:
        _report("moves", forgetting.prune(book, min_games, dry_run), dry_run, as_json)


@click.command()
@click.argument("path", metavar="BOOK", type=FILE)
@click.option("--opponent", metavar="NAME", type=TEXT, default="", help="As 'book games' names it.")
@click.option(
    "--engine", metavar="NAME", type=TEXT, default="", help="Our engine, as in 'Stockfish 17'."
)
@click.option("--since", metavar="DATE", type=_DATE, help="From this day on, in UTC.")
@click.option("--before", metavar="DATE", type=_DATE, help="Up to this day, without it.")
@click.option("--all", "everything", is_flag=True, help="All games.")
@click.option("--analysis", is_flag=True, help="Analyses instead: all, or those by --engine.")
@dry_run_flag
@json_flag
def forget(
    path: Path,
    opponent: str,
    engine: str,
    since: datetime | None,
    before: datetime | None,
    everything: bool,
    analysis: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Forget the games that meet all the conditions, and all that they taught.

    \b
    Example:
      uci-proxy book forget my.sqlite --opponent "Old Rival" --before 2026-01-01
    """
    which = forgetting.GameFilter(
        opponent,
        engine,
        since.replace(tzinfo=UTC).timestamp() if since else float("-inf"),
        before.replace(tzinfo=UTC).timestamp() if before else float("inf"),
    )
    if analysis:
        if opponent or since or before:
            raise click.UsageError("--analysis takes no condition but --engine.")
        with open_for_learning(path) as book:
            _report("analyses", forgetting.forget_analyses(book, engine, dry_run), dry_run, as_json)
        return
    if everything == (which != forgetting.GameFilter()):
        raise click.UsageError("Give --opponent, --engine, --since or --before; or --all alone.")
    with open_for_learning(path) as book:
        store_abandoned(book)
        _report("games", forgetting.forget(book, which, dry_run), dry_run, as_json)


def _report(things: str, count: int, dry_run: bool, as_json: bool) -> None:
    if as_json:
        print_json({things: count, "dry_run": dry_run})
    else:
        click.echo(f"{'Would remove' if dry_run else 'Removed'} {count} {things}.")
