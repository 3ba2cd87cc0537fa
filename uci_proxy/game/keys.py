"""The names that positions and moves go by in a book."""

import chess
import chess.polyglot


def position_key(board: chess.Board) -> int:
    """The Polyglot hash, as the signed integer that SQLite can hold."""
    key = chess.polyglot.zobrist_hash(board)
    return key - (1 << 64) if key >> 63 else key


def move_key(board: chess.Board, move: chess.Move) -> str:
    """UCI with castling as king-takes-rook, which reads the same in chess and Chess960."""
    return board.uci(move, chess960=True)


def legal_move(board: chess.Board, text: str) -> chess.Move | None:
    try:
        return board.parse_uci(text) or None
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
