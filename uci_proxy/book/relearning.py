"""Rebuild the position graph and its values from the games and the analyses."""

from uci_proxy.book.analyses import all_analyses
from uci_proxy.book.depths import all_depths
from uci_proxy.book.games import with_rows
from uci_proxy.book.learning import attach, trace
from uci_proxy.book.store import Book

_DERIVED = ("visits", "calibration", "links", "outlooks", "experience")


def relearn(book: Book) -> None:
    """The caller holds the transaction. The outcome does not depend on the book's history."""
    book.before_commit = None
    for table in _DERIVED:
        book.db.execute(f"DELETE FROM {table}")
    for record, row in with_rows(book):
        trace(book, record, row)
    reattach(book)


def reattach(book: Book) -> None:
    """After the imported moves have changed, so that the analyses judge the new ones too."""
    for position, analysis in all_analyses(book):
        attach(book, position, analysis)
    for position, table in all_depths(book):
        attach(book, position, table)
