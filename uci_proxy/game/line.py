"""A start position and the moves played from it."""

from typing import NamedTuple

import chess

from uci_proxy.game.keys import start_board


class Line(NamedTuple):
    fen: str | None = None
    """None is the usual start position."""
    moves: tuple[str, ...] = ()
    """Legal moves in UCI notation."""
    chess960: bool = False

    @classmethod
    def of(cls, board: chess.Board) -> "Line":
        fen = board.root().fen()
        moves = tuple(move.uci() for move in board.move_stack)
        return cls(None if fen == chess.STARTING_FEN else fen, moves, board.chess960)

    def board(self, plies: int | None = None) -> chess.Board:
        board = start_board(self.fen, self.chess960)
        for move in self.moves[:plies]:
            board.push(chess.Move.from_uci(move))
        return board

    def san(self) -> str:
        """With move numbers."""
        return self.board(0).variation_san(map(chess.Move.from_uci, self.moves))

    def spelled(self, chess960: bool) -> "Line":
        """The same game with castling written the other way, if its start allows both."""
        if chess960 == self.chess960:
            return self
        board, moves = self.board(0), []
        if board.has_chess960_castling_rights():
            return self
        for move in map(chess.Move.from_uci, self.moves):
            moves.append(board.uci(move, chess960=chess960))
            board.push(move)
        return Line(self.fen, tuple(moves), chess960)

    def cut(self, plies: int) -> "Line":
        return Line(self.fen, self.moves[:plies], self.chess960)

    def then(self, move: str) -> "Line":
        return Line(self.fen, (*self.moves, move), self.chess960)

    def same_start(self, other: "Line") -> bool:
        return self.fen == other.fen and self.chess960 == other.chess960

    def continues(self, earlier: "Line") -> bool:
        return self.same_start(earlier) and self.moves[: len(earlier.moves)] == earlier.moves

    @property
    def first_to_move(self) -> chess.Color:
        return self.fen is None or " b " not in self.fen

    def turn_at(self, ply: int) -> chess.Color:
        return self.first_to_move ^ bool(ply % 2)


def shared_plies(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    """The length of the common beginning."""
    shorter = min(len(first), len(second))
    if first[:shorter] == second[:shorter]:
        return shorter
    return next(ply for ply in range(shorter) if first[ply] != second[ply])
