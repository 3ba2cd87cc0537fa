"""The `book` commands."""

import click

from uci_proxy.cli import book_fill, book_read, book_upkeep


@click.group(
    commands=[
        book_fill.build,
        book_fill.learn,
        book_fill.starter,
        book_read.show,
        book_read.games,
        book_upkeep.snapshot,
    ]
)
def book() -> None:
    """Make, teach and inspect books.

    \b
    Example:
      uci-proxy book show my.sqlite --moves "e4 e5"
    """
