"""Keep a report, an export or a log from being written over something that matters."""

from collections.abc import Iterable
from pathlib import Path

from uci_proxy.book.storage.store import is_sqlite
from uci_proxy.errors import UserError


def check_replaceable(path: Path, force: bool, in_use: Iterable[Path] = ()) -> None:
    """A book or an input is safe even from `force`."""
    if not path.is_file():
        return
    if any(other.exists() and path.samefile(other) for other in in_use) or is_sqlite(path):
        raise UserError(f"{path} is a book or an input. Choose another file to write to.")
    if path.stat().st_size and not force:
        raise UserError(f"{path} exists already. Choose a new name, or replace it with --force.")


def check_appendable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if b"\0" in file.read(4096):
                raise UserError(f"{path} is a book, or not plain text. Choose another file.")
