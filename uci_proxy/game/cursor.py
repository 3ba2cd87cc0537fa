"""Follow a host's positions with one board, replaying only what changed."""

import chess

from uci_proxy.game.keys import parse_move, start_board
from uci_proxy.game.line import Line, shared_plies
from uci_proxy.limits import check_game_length

_TAKEN_BACK = 3
"""Plies we step back to join a FEN to the line; a ponder miss needs one."""


class Cursor:
    """`board` is always at the end of `line`."""

    def __init__(self) -> None:
        self.line = Line()
        self.board = chess.Board()
        self._root: tuple[str | None, bool] | None = None
        """The start position as the host last wrote it; None before a game's first."""
        self._moves_to_root: tuple[str, ...] = ()

    def follow(self, fen: str | None, moves: tuple[str, ...], chess960: bool) -> None:
        """Go to a host's position. Raises ValueError for a bad FEN or an illegal move.

        Some hosts send the current FEN with few moves or none. Such a position is joined to
        the line so far, so that the game keeps its history.
        """
        if fen is None and self.line.fen is None and chess960 == self.line.chess960:
            self._root, self._moves_to_root = (fen, chess960), ()
        elif (fen, chess960) != self._root:
            self._moves_to_root = self._find_root(start_board(fen, chess960))
            self._root = (fen, chess960)
        moves = self._moves_to_root + moves
        check_game_length(len(moves))
        self._back_to(shared_plies(self.line.moves, moves))
        for text in moves[len(self.line.moves) :]:
            self.play(text)

    def new_game(self) -> None:
        """No FEN of the next game is joined to this one."""
        self._root = None

    def play(self, text: str) -> None:
        self.push(parse_move(self.board, text))

    def push(self, move: chess.Move) -> None:
        """For a move that is known to be legal."""
        self.board.push(move)
        self.line = self.line.then(move.uci())

    def _back_to(self, plies: int) -> None:
        if plies < len(self.line.moves):
            if plies == 0:
                self.board = self.board.root()
            for _ in range(len(self.board.move_stack) - plies):
                self.board.pop()
            self.line = self.line.cut(plies)

    def _find_root(self, root: chess.Board) -> tuple[str, ...]:
        """Make `root` a position on the line, and return the moves that lead to it."""
        fen = root.fen()
        start = Line(None if fen == chess.STARTING_FEN else fen, (), root.chess960)
        if start.fen and self._root and self._root[1] == root.chess960:
            for _ in range(_TAKEN_BACK + 1):
                if self._step_to(root):
                    return self.line.moves
                self._back_to(max(0, len(self.line.moves) - 1))
        if start.same_start(self.line):
            return ()
        if root.ply() == 1 and not root.chess960:
            self.line, self.board = Line(), chess.Board()
            if self._step_to(root):
                return self.line.moves
        self.line, self.board = start, root
        return ()

    def _step_to(self, target: chess.Board) -> bool:
        """Reach `target` in one move or none."""
        board = self.board
        if board.turn == target.turn:
            return _same_position(board, target)
        # Not only vacated squares: a Chess960 king may castle onto its own.
        movers = board.occupied_co[board.turn] & (~target.occupied | board.kings)
        for move in list(board.generate_legal_moves(movers)):
            board.push(move)
            if _same_position(board, target):
                self.line = self.line.then(move.uci())
                return True
            board.pop()
        return False


def _same_position(first: chess.Board, second: chess.Board) -> bool:
    return first.occupied == second.occupied and first.epd() == second.epd()
