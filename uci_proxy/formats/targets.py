"""Keep a report or a log from being written over something that matters."""

from collections.abc import Iterable
from pathlib import Path

from uci_proxy.book.store import is_sqlite
from uci_proxy.errors import UserError


def check_text_target(path: Path, in_use: Iterable[Path] = ()) -> None:
    if is_sqlite(path) or any(path.resolve() == other.resolve() for other in in_use):
        raise UserError(f"{path} is a book or an input. Choose another file to write to.")
