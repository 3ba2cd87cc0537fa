"""Commands that keep books in order."""

from pathlib import Path

import click

from uci_proxy.book import snapshot as snapshots
from uci_proxy.book.pending import read_up_to_date
from uci_proxy.cli.output import FILE, json_flag, print_json


@click.command()
@click.argument("path", metavar="BOOK", type=FILE)
@click.argument("out", type=FILE)
@json_flag
def snapshot(path: Path, out: Path, as_json: bool) -> None:
    """Make a consistent copy of a book, even while proxies are using it.

    \b
    Example:
      uci-proxy book snapshot my.sqlite monday.sqlite
    """
    with read_up_to_date(path) as book:
        snapshots.snapshot(book, out)
    if as_json:
        print_json({"out": str(out)})
    else:
        click.echo(f"Copied {path} to {out}.")
