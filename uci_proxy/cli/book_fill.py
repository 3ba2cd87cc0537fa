"""Commands that put games into a book."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from uci_proxy.book.pending import store_abandoned
from uci_proxy.book.store import Book
from uci_proxy.cli.arguments import announced_engine, engine_flag
from uci_proxy.cli.output import COUNT, FILE, json_flag, print_json, progress, warn
from uci_proxy.errors import UserError
from uci_proxy.formats.pgn_files import Skipped
from uci_proxy.formats.pgn_import import import_pgn
from uci_proxy.formats.pgn_results import learn_from
from uci_proxy.match.starter import Recipe, play_starter_games


def _warn_skipped(skipped: Sequence[Skipped]) -> None:
    for game in skipped:
        warn(f"skipped {game}")


@click.command()
@click.argument("out", type=FILE)
@click.argument("inputs", metavar="INPUT...", type=FILE, nargs=-1, required=True)
@click.option("--depth", metavar="PLIES", type=COUNT, default=24, help="Plies of each game to use.")
@click.option("--min-games", metavar="N", type=COUNT, default=1, help="Leave out rarer moves.")
@json_flag
def build(out: Path, inputs: tuple[Path, ...], depth: int, min_games: int, as_json: bool) -> None:
    """Make a book from PGN files or folders, or add to one.

    \b
    Example:
      uci-proxy book build my.sqlite games.pgn --depth 20 --min-games 3
    """
    report = import_pgn(out, inputs, depth, min_games)
    _warn_skipped(report.skipped)
    if as_json:
        print_json({"games": report.games, "skipped": len(report.skipped), "moves": report.moves})
    else:
        click.echo(f"{out}: {report.games} games used, {len(report.skipped)} skipped.")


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
    _warn_skipped(report.skipped)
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
    with Book.write(out, create=True) as book, progress("Games", games) as bar:
        counts = play_starter_games(
            command, Recipe(games, nodes, 1500, 1), concurrency, bar.advance
        )
        moves = counts.store(book)
    click.echo(f"{out}: {moves} moves from {games} games.")
