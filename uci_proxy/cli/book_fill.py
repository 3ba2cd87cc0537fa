"""Commands that put games into a book."""

import os
import re
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

import click

from uci_proxy.book.editing import check_target, editing
from uci_proxy.book.pending import store_abandoned
from uci_proxy.book.store import Book
from uci_proxy.cli.arguments import announced_engine, engine_flag
from uci_proxy.cli.output import COUNT, FILE, json_flag, print_json, progress, staged_progress, warn
from uci_proxy.errors import UserError
from uci_proxy.formats.building import Builder, is_foreign_book
from uci_proxy.formats.pgn_files import Skipped
from uci_proxy.formats.pgn_openings import Selection
from uci_proxy.formats.pgn_results import learn_from
from uci_proxy.formats.targets import check_text_target
from uci_proxy.match.starter import Recipe, play_starter_games, store_starter_games

_SHOWN_SKIPS = 100


class _SkipReporter:
    """The first skipped games go to standard error, and all of them to a file if one is named."""

    def __init__(self, file: TextIO | None = None) -> None:
        self._file = file
        self.first: list[Skipped] = []

    def __call__(self, game: Skipped) -> None:
        if self._file:
            print(game, file=self._file)
        if len(self.first) < _SHOWN_SKIPS:
            self.first.append(game)
            warn(f"skipped {game}")
            if len(self.first) == _SHOWN_SKIPS:
                warn(
                    "Further skipped games are only counted; 'book build --skipped FILE' lists all."
                )


def _day(text: str, last: bool) -> str:
    found = re.fullmatch(r"(\d{4})(?:[-./](0?[1-9]|1[0-2])(?:[-./]([0-3]?\d))?)?", text)
    if not found:
        raise ValueError("expected a date as YYYY, YYYY-MM or YYYY-MM-DD")
    return "{}.{:0>2}.{:0>2}".format(*found.groups("99" if last else "0"))


@click.command()
@click.argument("out", type=FILE)
@click.argument("inputs", metavar="INPUT...", type=FILE, nargs=-1, required=True)
@click.option(
    "--depth", metavar="PLIES", type=click.IntRange(1, 400), default=24, help="Of each game."
)
@click.option("--min-games", metavar="N", type=COUNT, default=1, help="Leave out rarer moves.")
@click.option("--min-rating", metavar="ELO", type=COUNT, help="For both players.")
@click.option("--since", metavar="DATE", type=lambda t: _day(t, False), help="As in 2020-06-30.")
@click.option("--until", metavar="DATE", type=lambda t: _day(t, True), help="Inclusive.")
@click.option("--player", metavar="NAME", default="", help="Only this player's moves.")
@click.option(
    "--color",
    "--colour",
    type=click.Choice(["white", "black"], case_sensitive=False),
    help="Only this side's moves.",
)
@click.option("--repertoire", is_flag=True, help="Take every variation as a line to play.")
@click.option("--skipped", type=FILE, help="List all skipped games here.")
@json_flag
def build(out: Path, inputs: tuple[Path, ...], as_json: bool, **flags: Any) -> None:
    """Make a book, or add to one.

    An INPUT is PGN (plain, gz, bz2, xz, zst or zip), a folder of it, - for standard input, a
    Polyglot .bin, or an OOBS book.

    \b
    Example:
      uci-proxy book build my.sqlite games.pgn.zst --depth 20 --min-games 3 --min-rating 2400
    """
    selection = Selection(
        flags["depth"],
        flags["min_rating"] or 0,
        flags["since"] or "",
        flags["until"] or "",
        flags["player"],
        flags["color"] and flags["color"] == "white",
    )
    if listing := flags["skipped"]:
        check_text_target(listing, [out, *inputs])
    if selection != Selection() and any(map(is_foreign_book, inputs)):
        warn("Only --min-games applies to other books; the other filters are for PGN.")
    with (
        listing.open("w", encoding="utf-8", errors="replace") if listing else nullcontext() as file,
        staged_progress({"Reading": "MB", "Counting": "games"}) as show,
    ):
        skips = _SkipReporter(file)
        builder = Builder(selection, flags["min_games"], skips, show)
        report = builder.build(out, inputs, flags["repertoire"])
    if as_json:
        print_json(asdict(report) | {"problems": [game._asdict() for game in skips.first]})
        return
    counts = {"filtered out": report.filtered, "already in the book": report.duplicates}
    counts["moves taken from books and lines"] = report.entries
    others = "".join(f", {count} {what}" for what, count in counts.items() if count)
    click.echo(f"{report.games} games used, {report.skipped} skipped{others}.")
    click.echo(f"{out} holds {report.moves} moves.")


@click.command()
@click.argument("path", metavar="BOOK", type=FILE)
@click.argument("inputs", metavar="PGN...", type=FILE, nargs=-1, required=True)
@click.option("--player", metavar="NAME", default="", help="Also add this player's other games.")
@json_flag
def learn(path: Path, inputs: tuple[Path, ...], player: str, as_json: bool) -> None:
    """Settle the book's recorded games from a host's PGN.

    It is safe to repeat: no game counts twice.

    \b
    Example:
      uci-proxy book learn my.sqlite tournament.pgn --player "My engine"
    """
    with Book.write(path) as book:
        store_abandoned(book)
        report = learn_from(book, inputs, player)
    report_skip = _SkipReporter()
    for game in report.skipped:
        report_skip(game)
    settled, skipped = len(report.settled), len(report.skipped)
    if as_json:
        print_json(
            {"games": report.read, "settled": settled, "added": report.added, "skipped": skipped}
        )
        return
    click.echo(
        f"{report.read} games read: {settled} settled, {report.added} added, {skipped} skipped."
    )
    if not player and not settled:
        click.echo("To add games that the proxy did not record, name their --player.")


@click.command()
@click.argument("out", type=FILE)
@engine_flag
@click.option("--games", type=COUNT, default=3000, help="Each adds at most one position.")
@click.option("--nodes", type=COUNT, default=300_000, help="For each position's analysis.")
@click.option("--concurrency", type=COUNT, default=os.cpu_count(), help="Games at a time.")
def starter(out: Path, engine: str, games: int, nodes: int, concurrency: int) -> None:
    """Make a new book from an engine's own analysis and play, as the starter book was made.

    \b
    Example:
      uci-proxy book starter new.sqlite --engine stockfish
    """
    if out.exists():
        raise UserError(f"{out} exists already. Choose a new name.")
    command = announced_engine(engine)
    check_target(out)
    with progress("Playing", games) as bar:
        played = play_starter_games(
            command, Recipe(games, nodes, 1500, 1), concurrency, bar.advance
        )
    with editing(out) as book:
        moves = store_starter_games(book, played)
    click.echo(f"{out}: {moves} moves from {games} games.")
