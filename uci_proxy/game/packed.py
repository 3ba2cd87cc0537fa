"""Moves as 16-bit numbers in Polyglot's layout, which books and imports share."""

from functools import cache

import chess

from uci_proxy.game.keys import move_key
from uci_proxy.game.line import Line

UNCOUNTED = 0x8000
"""Marks a move that is stored only because the game goes on through it."""


@cache
def pack_move(text: str) -> int:
    """From a move key, so castling is king takes rook."""
    move = chess.Move.from_uci(text)
    return move.to_square | move.from_square << 6 | ((move.promotion or 1) - 1) << 12


@cache
def unpack_move(code: int) -> str:
    promotion = code >> 12 & 7
    return chess.Move(code >> 6 & 63, code & 63, promotion + 1 if 0 < promotion < 5 else None).uci()


def pack_line(line: Line) -> list[int]:
    board, codes = line.board(0), []
    for move in map(chess.Move.from_uci, line.moves):
        codes.append(pack_move(move_key(board, move)))
        board.push(move)
    return codes
