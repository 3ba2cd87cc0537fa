"""A consistent copy of a book, even one that proxies are writing to."""

from pathlib import Path

from uci_proxy.book.partial import partial_file
from uci_proxy.book.store import Book
from uci_proxy.errors import UserError


def snapshot(book: Book, out: Path) -> None:
    """`out` is one compact file, and appears only when it is whole."""
    if out.exists():
        raise UserError(f"{out} exists already. Choose a new name, or delete it first.")
    [(was_query_only,)] = book.db.execute("PRAGMA query_only")
    try:
        # SQLite takes this for a write, though it only reads the book.
        book.db.execute("PRAGMA query_only = OFF")
        with partial_file(out) as partial:
            book.db.execute("VACUUM INTO ?", (str(partial),))
            partial.rename(out)
    finally:
        book.db.execute(f"PRAGMA query_only = {was_query_only}")
