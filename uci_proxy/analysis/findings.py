"""What a table of values by depth says about each move."""

from collections.abc import Iterable
from typing import NamedTuple

import chess

from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.keys import legal_move, parse_move
from uci_proxy.stats.swing import distances, falling_depth, satisficing_depth, swing


class MoveFinding(NamedTuple):
    uci: str
    san: str
    scores: list[int]
    loss: float
    """In expected score, against the best move at the last depth."""
    swing: float
    satisficing_depth: int | None
    falls_at: int | None
    sequel: list[str]
    """In SAN."""


def move_findings(table: DepthTable, slope: float) -> dict[str, MoveFinding]:
    """Best first, by the book's name for the move."""
    board, found = table.line.board(), {}
    for text, gaps in distances(table.scores, slope).items():
        move = parse_move(board, text)
        san, *sequel = legal_sans(board, [text, *table.sequels.get(text, ())])
        measures = gaps[-1], swing(gaps), satisficing_depth(gaps), falling_depth(gaps)
        found[text] = MoveFinding(move.uci(), san, table.scores[text], *measures, sequel)
    return found


def legal_sans(board: chess.Board, moves: Iterable[str]) -> list[str]:
    """Up to the first illegal move, which some engines' variations hold."""
    board, sans = board.copy(stack=False), []
    for text in moves:
        if not (move := legal_move(board, text)):
            break
        sans.append(board.san_and_push(move))
    return sans
