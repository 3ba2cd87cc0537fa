"""The `demo` command."""

import tempfile
from pathlib import Path

import chess
import click

from uci_proxy.book.explain import explain
from uci_proxy.book.policy import Policy
from uci_proxy.book.store import Book
from uci_proxy.cli.arguments import announced_engine, engine_flag
from uci_proxy.cli.book_read import print_position
from uci_proxy.cli.output import progress
from uci_proxy.folders import starter_book
from uci_proxy.match.demo import play_through_proxy


@click.command()
@engine_flag
@click.option("--games", type=click.IntRange(min=1), default=60, help="Games to learn from.")
def demo(engine: str, games: int) -> None:
    """Watch a book learn from real games, in about a minute. Your own book is not touched.

    \b
    Example:
      uci-proxy demo
    """
    command = announced_engine(engine)
    _show("White's first move in the starter book:", starter_book())
    click.echo(f"\nThe proxy now plays {games} quick games against its own engine without a book.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "demo.sqlite"
        with progress("Games", games) as advance:
            for score in play_through_proxy(command, path, games):
                advance(f"+{score.wins} ={score.draws} -{score.losses}")
        _show("\nThe same choice after learning from them:", path)


def _show(title: str, path: Path) -> None:
    click.echo(title)
    with Book.read(path) as book:
        print_position(explain(book, chess.Board(), Policy()))
