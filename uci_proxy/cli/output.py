"""Tables, JSON and progress bars, alike in every command."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click
from rich.console import Console
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

COUNT = click.IntRange(min=1)
FILE = click.Path(path_type=Path)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
_PLAIN_REPORTS = 10
_PLAIN_SECONDS = 10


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
    # Not click.echo: a live display replaces sys.stderr, to keep such lines above itself.
    print(message, file=sys.stderr, flush=True)


class ProgressBar:
    """A terminal gets a bar; a file or pipe gets a line now and then."""

    def __init__(self, title: str, total: int) -> None:
        self._title, self._total, self._done, self._reports = title, total, 0, 0
        self._console = _console(stderr=True)
        self._bar = Progress(
            TextColumn(title, markup=False),
            BarColumn(20),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
        )
        self._task = self._bar.add_task("", total=total)
        if self._console.is_terminal:
            self._bar.start()

    def advance(self, status: str = "") -> None:
        self.reach(self._done + 1, status)

    def reach(self, done: int, status: str = "") -> None:
        self._done = done
        self._bar.update(self._task, completed=done, description=status)
        reports = done * _PLAIN_REPORTS // self._total
        if reports > self._reports and not self._console.is_terminal:
            self._reports = reports
            warn(f"{self._title} {done}/{self._total} {status}".rstrip())

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def progress(title: str, total: int) -> contextlib.AbstractContextManager[ProgressBar]:
    return contextlib.closing(ProgressBar(title, total))


@contextlib.contextmanager
def status_line() -> Iterator[Callable[[Callable[[], str]], None]]:
    """Yields a function that shows a text: in place on a terminal, and elsewhere now and then."""
    console = _console(stderr=True)
    due = 0.0
    with contextlib.ExitStack() as stack:
        live = Live(console=console, auto_refresh=False, transient=True)
        if console.is_terminal:
            stack.enter_context(live)

        def show(text: Callable[[], str]) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + (0.2 if console.is_terminal else _PLAIN_SECONDS)
                if console.is_terminal:
                    live.update(Text(text()), refresh=True)
                else:
                    warn(text())

        yield show
