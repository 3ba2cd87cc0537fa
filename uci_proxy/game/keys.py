"""The names that positions and moves go by in a book."""

from collections.abc import Iterator
from functools import lru_cache

import chess
from chess.polyglot import POLYGLOT_RANDOM_ARRAY, ZobristHasher

_HASHER = ZobristHasher(POLYGLOT_RANDOM_ARRAY)
_REMEMBERED_MOVES = 12
_REMEMBERED_CASES = 4096
_legal: dict[object, chess.Move] = {}


def position_key(board: chess.Board) -> int:
    """The Polyglot hash, as the signed integer that SQLite can hold.

    A move changes few of the piece sets, so hashing each set once is several times faster
    than `chess.polyglot.zobrist_hash`.
    """
    key = _HASHER.hash_ep_square(board) ^ _HASHER.hash_turn(board)
    key ^= _castling_hash(board.clean_castling_rights(), board.kings)
    black, white = board.occupied_co[chess.BLACK], board.occupied_co[chess.WHITE]
    kinds = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    for kind, pieces in enumerate(kinds):
        key ^= _set_hash(2 * kind, pieces & black) ^ _set_hash(2 * kind + 1, pieces & white)
    return key - (1 << 64) if key >> 63 else key


@lru_cache(maxsize=1 << 14)
def _set_hash(piece: int, squares: chess.Bitboard) -> int:
    key = 0
    for square in chess.scan_reversed(squares):
        key ^= POLYGLOT_RANDOM_ARRAY[64 * piece + square]
    return key


@lru_cache(maxsize=1 << 10)
def _castling_hash(rooks: chess.Bitboard, kings: chess.Bitboard) -> int:
    key = 0
    for index, rank in ((768, chess.BB_RANK_1), (770, chess.BB_RANK_8)):
        for rook in chess.scan_reversed(rooks & rank):
            key ^= POLYGLOT_RANDOM_ARRAY[index + (chess.BB_SQUARES[rook] < kings & rank)]
    return key


def key_after(board: chess.Board, move: chess.Move) -> int:
    board.push(move)
    key = position_key(board)
    board.pop()
    return key


def keys_after(board: chess.Board) -> Iterator[tuple[chess.Move, int]]:
    """For every pseudo-legal move. Most change just a few terms of the key."""
    turn, squares = board.turn, POLYGLOT_RANDOM_ARRAY
    key = position_key(board) % 2**64 ^ _HASHER.hash_ep_square(board) ^ squares[780]
    special = board.clean_castling_rights() | board.kings
    for move in list(board.pseudo_legal_moves):
        origin, target = move.from_square, move.to_square
        piece, victim = board.piece_type_at(origin) or 0, board.piece_type_at(target)
        is_odd = piece == chess.PAWN and (abs(target - origin) == 16 or target == board.ep_square)
        if is_odd or move.promotion or special & (1 << origin | 1 << target):
            yield move, key_after(board, move)
            continue
        first = 64 * (2 * piece - 2 + turn)
        after = key ^ squares[first + origin] ^ squares[first + target]
        if victim:
            after ^= squares[64 * (2 * victim - 1 - turn) + target]
        yield move, after - (1 << 64) if after >> 63 else after


def move_key(board: chess.Board, move: chess.Move) -> str:
    """UCI with castling as king-takes-rook, which reads the same in chess and Chess960."""
    return board.uci(move, chess960=True)


def parse_move(board: chess.Board, text: str) -> chess.Move:
    """A legal move from UCI text. Raises ValueError.

    Openings recur in every game, and checking their moves was a fifth of a book move's time.
    """
    if board.fullmove_number > _REMEMBERED_MOVES:
        return _parsed(board, text)
    pieces = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    rules = (board.turn, board.castling_rights, board.ep_square, board.chess960)
    case = (text, board.occupied_co[chess.WHITE], pieces, rules)
    if not (move := _legal.get(case)):
        if len(_legal) >= _REMEMBERED_CASES:
            _legal.clear()
        move = _legal[case] = _parsed(board, text)
    return move


def _parsed(board: chess.Board, text: str) -> chess.Move:
    if not (move := board.parse_uci(text.lower())):
        raise ValueError(f"null move {text!r}")
    return move


def legal_move(board: chess.Board, text: str) -> chess.Move | None:
    try:
        return parse_move(board, text)
    except ValueError:
        return None


def start_board(fen: str | None, chess960: bool = False) -> chess.Board:
    """The board for a start position, None being the usual one. Raises ValueError."""
    if fen is None:
        return chess.Board(chess960=chess960)
    board = chess.Board(fen, chess960=chess960)
    unplayable = (
        chess.STATUS_MISSING_KING
        | chess.STATUS_TOO_MANY_KINGS
        | chess.STATUS_OPPOSITE_CHECK
        | chess.STATUS_PAWNS_ON_BACKRANK
    )
    if board.status() & unplayable:
        raise ValueError(f"impossible position: {fen!r}")
    return board
