"""Some engines score from White's side. With Black, their scores then mean the opposite."""

from collections.abc import Mapping

import chess

from uci_proxy.game.line import Line
from uci_proxy.game.record import Note

_PAWNS = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_CLEAR_PAWNS = 4
_CLEAR_CP = 200
_ENOUGH_MOVES = 6
_AGREEMENT = 0.9


def black_scores(line: Line, notes: Mapping[int, Note]) -> dict[int, int]:
    scores = {ply: note.score for ply, note in notes.items()}
    return {ply: cp for ply, cp in scores.items() if cp and line.turn_at(ply) == chess.BLACK}


def shown_by_material(line: Line, notes: Mapping[int, Note]) -> bool | None:
    """Whether the scores are White's, where a lasting lead in material tells."""
    scores, board, for_white = black_scores(line, notes), line.board(0), []
    for ply, move in enumerate(line.moves):
        if (
            abs(scores.get(ply, 0)) >= _CLEAR_CP
            and abs(lead := _whites_lead(board)) >= _CLEAR_PAWNS
        ):
            for_white.append((lead > 0) == (scores[ply] > 0))
        board.push(chess.Move.from_uci(move))
    share = sum(for_white) / len(for_white) if len(for_white) >= _ENOUGH_MOVES else 0.5
    return share > 0.5 if max(share, 1 - share) >= _AGREEMENT else None


def _whites_lead(board: chess.Board) -> int:
    return sum(
        pawns * (len(board.pieces(piece, chess.WHITE)) - len(board.pieces(piece, chess.BLACK)))
        for piece, pawns in _PAWNS.items()
    )


def for_the_mover(line: Line, notes: Mapping[int, Note]) -> dict[int, Note]:
    """From notes with White's scores."""
    return {
        ply: note._replace(cp=note.cp and -note.cp, mate=note.mate and -note.mate)
        if line.turn_at(ply) == chess.BLACK
        else note
        for ply, note in notes.items()
    }
