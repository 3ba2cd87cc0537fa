"""The `book build` command."""

import re
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from uci_proxy.cli.output import (
    COUNT,
    FILE,
    TEXT,
    check_output,
    force_flag,
    json_flag,
    print_json,
    staged_progress,
    warn,
)
from uci_proxy.cli.skips import SkipReporter
from uci_proxy.errors import UserError
from uci_proxy.formats.building import Builder, is_foreign_book
from uci_proxy.formats.pgn_openings import Selection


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
@click.option("--player", metavar="NAME", type=TEXT, default="", help="Only this player's moves.")
@click.option(
    "--color",
    "--colour",
    type=click.Choice(["white", "black"], case_sensitive=False),
    help="Only this side's moves.",
)
@click.option("--repertoire", is_flag=True, help="Take every variation as a line to play.")
@click.option("--skipped", type=FILE, help="List all skipped games here.")
@force_flag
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
        check_output(listing, [out, *inputs])
        if listing.resolve() == out.resolve():
            raise UserError(f"{listing} is the book. Choose another file for --skipped.")
    if selection != Selection() and any(map(is_foreign_book, inputs)):
        warn("Only --min-games applies to other books; the other filters are for PGN.")
    with (
        listing.open("w", encoding="utf-8", errors="replace") if listing else nullcontext() as file,
        staged_progress({"Reading": "MB", "Counting": "games"}) as show,
    ):
        skips = SkipReporter(file)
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
