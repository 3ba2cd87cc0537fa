"""The `book` commands."""

import click

from uci_proxy.cli.lazy import LazyGroup

_MODULES = {
    "book_build": ("build",),
    "book_fill": ("learn", "starter"),
    "book_grow": ("grow", "prepare"),
    "book_read": ("show",),
    "book_games": ("games", "opponents", "openings"),
    "book_traps": ("traps",),
    "book_marks": ("ban", "prefer", "unmark", "marks"),
    "book_versions": ("snapshot", "restore", "merge", "diff", "export"),
    "book_upkeep": ("summary", "check", "prune", "forget"),
}


@click.group(cls=LazyGroup, homes={name: home for home in _MODULES for name in _MODULES[home]})
def book() -> None:
    """Make, teach and inspect books.

    \b
    Example:
      uci-proxy book show my.sqlite --moves "e4 e5"
    """
