"""Copies of the books for a match: one that learned meanwhile would make its games dependent."""

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from uci_proxy.book.snapshot import copy_book
from uci_proxy.book.store import Book
from uci_proxy.formats.polyglot import is_polyglot, read_polyglot
from uci_proxy.locks import FileLock
from uci_proxy.workers.interface import Files

_PREFIX = "uci-proxy-frozen-"


@contextlib.contextmanager
def frozen(books: Files) -> Iterator[dict[str, Path]]:
    _remove_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder:
        lock = FileLock(Path(folder, "lock"))
        try:
            copies = {name: Path(folder, f"{name}.copy") for name in books}
            for name, path in books.items():
                _copy(path, copies[name])
            yield copies
        finally:
            lock.release()


def _copy(path: Path, out: Path) -> None:
    if is_polyglot(path):
        # Reading its first move checks the whole file.
        next(read_polyglot(path))
        shutil.copyfile(path, out)
    else:
        with Book.read(path) as book:
            copy_book(book, out)


def _remove_abandoned() -> None:
    """The copies of killed matches. A folder gets its first book only once it is locked."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError, sqlite3.Error):
            if any(folder.glob("*.*")):
                FileLock(folder / "lock").release()
                shutil.rmtree(folder)
