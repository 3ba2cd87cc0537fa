"""Gather what predicts an opponent's move."""

from uci_proxy.book.model.replies import Prediction, predict
from uci_proxy.book.storage.evidence import imported_at
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.search import Search


def prediction_at(book: Book, position: int, analysis: Search | None) -> Prediction:
    return predict(imported_at(book, position), theory_at(position), analysis, book.params)
