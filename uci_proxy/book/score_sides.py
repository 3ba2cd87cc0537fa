"""Which engines score from White's side, so that no game of theirs is learned backwards."""

from collections.abc import Callable
from dataclasses import replace

from uci_proxy.book.store import Book
from uci_proxy.game.live import LiveGame
from uci_proxy.game.record import GameRecord
from uci_proxy.game.score_side import black_scores, for_the_mover, shown_by_material

Probe = Callable[[str], bool | None]
"""Asks the engine of that name whether its scores are White's. None if that does not tell."""


def records_of(book: Book, game: LiveGame, probe: Probe = lambda _: None) -> list[GameRecord]:
    """With scores from the mover's side. Call it outside a transaction, as a probe takes time."""
    if not game.weakened and black_scores(game.line, game.notes) and _is_whites(book, game, probe):
        game = replace(game, notes=for_the_mover(game.line, game.notes))
    return game.records()


def _is_whites(book: Book, game: LiveGame, probe: Probe) -> bool:
    known = "SELECT is_whites FROM score_sides WHERE engine = ?"
    if row := book.db.execute(known, (game.engine,)).fetchone():
        return bool(row[0])
    shown = shown_by_material(game.line, game.notes)
    # Most games show that all is as usual, which spares the second engine.
    probed = None if shown is False else probe(game.engine)
    if probed is not None or shown is False:
        with book.transaction():
            row = (game.engine, bool(probed))
            book.db.execute("INSERT OR IGNORE INTO score_sides VALUES (?, ?)", row)
    return bool(shown if probed is None else probed)
