"""The position keys along many games at once."""

from collections.abc import Sequence

import chess
import numpy as np
from chess.polyglot import POLYGLOT_RANDOM_ARRAY

from uci_proxy.game.bulk_san import Array
from uci_proxy.game.keys import position_key, start_board
from uci_proxy.game.packed import UNCOUNTED, unpack_move

_RANDOM = np.array(POLYGLOT_RANDOM_ARRAY, np.uint64).view(np.int64)
_EMPTY = 12
"""A square holds Polyglot's piece number, 2 * (type - 1) + colour, or this."""
_PIECE = np.concatenate([_RANDOM[:768], np.zeros(64, np.int64)])
_CASTLING = np.array(
    [
        np.bitwise_xor.reduce(_RANDOM[768:772][[r >> b & 1 == 1 for b in range(4)]])
        for r in range(16)
    ]
)
_RIGHTS_LEFT = np.full(64, 15)
_RIGHTS_LEFT[[chess.H1, chess.A1, chess.E1, chess.H8, chess.A8, chess.E8]] = 14, 13, 12, 11, 7, 3


def keys_from_start(moves: Array) -> Array:
    """The key before each packed move, for legal games from the usual start, padded with 0."""
    count, start = len(moves), chess.Board()
    pieces = map(start.piece_at, chess.SQUARES)
    first = [2 * p.piece_type - 2 + p.color if p else _EMPTY for p in pieces]
    squares = np.tile(np.array(first, np.uint8), count)
    key, rights = np.full(count, position_key(start)), np.full(count, 15)
    keys, en_passant = np.zeros(moves.shape, np.int64), np.zeros(count, np.int64)

    def put(games: Array, square: Array, piece: Array | int) -> None:
        cell = 64 * games + square
        key[games] ^= (
            _PIECE[64 * squares[cell].astype(np.intp) + square] ^ _PIECE[64 * piece + square]
        )
        squares[cell] = piece

    for ply in range(moves.shape[1]):
        keys[:, ply] = key ^ en_passant
        games, white = np.flatnonzero(moves[:, ply]), 1 - ply % 2
        move = moves[games, ply].astype(np.intp)
        origin, target, promotion = move >> 6 & 63, move & 63, move >> 12 & 7
        piece, victim = (squares[64 * games + s].astype(np.intp) for s in (origin, target))
        left = rights[games] & _RIGHTS_LEFT[origin] & _RIGHTS_LEFT[target]
        key[games] ^= _CASTLING[rights[games]] ^ _CASTLING[left] ^ _RANDOM[780]
        rights[games] = left
        put(games, origin, _EMPTY)
        at = np.flatnonzero((piece == white) & (victim == _EMPTY) & ((origin ^ target) & 7 != 0))
        put(games[at], origin[at] & 56 | target[at] & 7, _EMPTY)
        at = np.flatnonzero(victim == 6 + white)
        step = np.sign(target[at] - origin[at])
        put(games[at], target[at], _EMPTY)
        put(games[at], origin[at] + step, 6 + white)
        target[at] = origin[at] + 2 * step
        put(games, target, np.where(promotion, 2 * promotion + white, piece))
        # Polyglot hashes the file if a pawn stands ready to capture, legally or not.
        at = np.flatnonzero((piece == white) & (abs(target - origin) == 16))
        cell, file = 64 * games[at] + target[at], target[at] & 7
        ready = (file > 0) & (squares[cell - 1] == 1 - white) | (file < 7) & (
            squares[cell + 1] == 1 - white
        )
        en_passant[:] = 0
        en_passant[games[at]] = np.where(ready, _RANDOM[772 + file], 0)
    return keys


def keys_from_fen(fen: str, moves: Sequence[int]) -> list[int]:
    """The same for one game from any position."""
    # As Chess960, the board takes castling as king takes rook.
    board, keys = start_board(fen, chess960=True), []
    for code in moves:
        keys.append(position_key(board) if code else 0)
        if code:
            board.push(chess.Move.from_uci(unpack_move(code & ~UNCOUNTED)))
    return keys
