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
from uci_proxy.cli.sprt import run_comparison
from uci_proxy.folders import starter_book
from uci_proxy.match.coordinator import Logistics
from uci_proxy.match.demo import ADJUDICATION, play_through_proxy, quick_limits
from uci_proxy.match.lineup import NO_BOOK, Conditions
from uci_proxy.match.standings import Question
from uci_proxy.match.wording import conclusion, score_text, standing
from uci_proxy.stats.sprt import Sprt
from uci_proxy.workers.pool import Pool


@click.command()
@engine_flag
@click.option("--games", type=click.IntRange(min=1), default=40, help="Games to learn from.")
def demo(engine: str, games: int) -> None:
    """Watch a book learn and be tested, in about a minute. Your own book is not touched.

    \b
    Example:
      uci-proxy demo
    """
    command = announced_engine(engine)
    _show("White's first move in the starter book:", starter_book())
    click.echo(f"\nThe proxy now plays {games} quick games against its own engine without a book.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "demo.sqlite"
        with progress("Games", games) as bar:
            for score in play_through_proxy(command, path, games):
                bar.advance(score_text(score))
        _show("\nThe same choice after learning from them:", path)
        click.echo("\nIs this book better than none? Fresh games, with the book frozen, decide.")
        comparison = run_comparison(
            (str(path), NO_BOOK),
            (Policy(), Policy()),
            Conditions(quick_limits(command), ADJUDICATION, engine),
            Question(Sprt(0, 100), max_games=4 * games),
            Logistics(Pool(), Path(folder) / "match.jsonl"),
        )
    click.echo(standing(comparison))
    click.echo(conclusion(comparison, resumable=comparison.interrupted))
    click.echo("For a longer test, run: uci-proxy --sprt starter none --nodes 1000")


def _show(title: str, path: Path) -> None:
    click.echo(title)
    with Book.read(path) as book:
        print_position(explain(book, chess.Board(), Policy()))
