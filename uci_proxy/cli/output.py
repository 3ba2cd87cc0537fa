"""Tables, JSON and progress bars, alike in every command."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

FILE = click.Path(path_type=Path)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
_PLAIN_REPORTS = 10


def _console(stderr: bool = False) -> Console:
    """Without markup, so that names from users' files stay text."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    return console


def print_json(document: object) -> None:
    click.echo(json.dumps(document, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that begins with > is aligned right."""
    columns = [Column(h.lstrip(">"), justify="right" if h[:1] == ">" else "left") for h in headings]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    _console().print(table)


def warn(message: str) -> None:
    click.echo(message, err=True)


@contextlib.contextmanager
def progress(title: str, total: int) -> Iterator[Callable[..., None]]:
    """Yields a function to call after each step, with a status text if there is one.

    A terminal gets a bar; a file or pipe gets a line now and then.
    """
    console = _console(stderr=True)
    columns = (
        TextColumn(title, markup=False),
        BarColumn(20),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)

        def advance(status: str = "") -> None:
            bar.update(task, advance=1, description=status)
            done = int(bar.tasks[0].completed)
            if not console.is_terminal and done % max(1, total // _PLAIN_REPORTS) == 0:
                warn(f"{title} {done}/{total} {status}".rstrip())

        yield advance
