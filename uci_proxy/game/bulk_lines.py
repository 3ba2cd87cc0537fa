"""Check the moves of many PGN games at once."""

from collections.abc import Sequence

import numpy as np

from uci_proxy.game.bulk_san import resolve_all
from uci_proxy.game.line import Line
from uci_proxy.game.packed import unpack_move
from uci_proxy.game.pgn_game import PgnGame

_LONGEST = 300
"""Each ply costs the same for one game as for hundreds, so the few longer ones go singly."""
_CASTLED = {"e1h1": "e1g1", "e1a1": "e1c1", "e8h8": "e8g8", "e8a8": "e8c8"}


def played_lines(games: Sequence[PgnGame]) -> list[Line | ValueError]:
    """As `PgnGame.played_line` gives them, or raises."""
    plain = [
        () if len(g.sans) > _LONGEST or g.tags.get("fen") or g.chess960 else g.sans for g in games
    ]
    numbers, words = {"": 0}, np.zeros((len(games), max(map(len, plain), default=0)), np.intp)
    for row, sans in zip(words, plain, strict=True):
        row[: len(sans)] = [numbers.setdefault(san, len(numbers)) for san in sans]
    moves, followed = resolve_all(words, list(numbers))
    found: list[Line | ValueError] = []
    for game, sans, codes, is_followed in zip(games, plain, moves.tolist(), followed, strict=True):
        if not (sans and is_followed):
            found.append(_alone(game))
            continue
        pairs = zip(sans, map(unpack_move, codes), strict=False)
        found.append(Line(None, tuple(_CASTLED[m] if san[0] == "O" else m for san, m in pairs)))
    return found


def _alone(game: PgnGame) -> Line | ValueError:
    try:
        return game.played_line()
    except ValueError as error:
        return error
