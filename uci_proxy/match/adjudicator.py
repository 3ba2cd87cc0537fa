"""End a game early when both engines agree on its outcome."""

import chess

from uci_proxy.game.record import Note
from uci_proxy.game.result import Result, Source, Verdict
from uci_proxy.match.setup import Adjudication


class Adjudicator:
    def __init__(self, rules: Adjudication) -> None:
        self._rules = rules
        self._decisive = 0
        """Plies in a row, positive for White."""
        self._level = 0

    def after_move(self, board: chess.Board, note: Note) -> Verdict | None:
        """A move without a score, as from a book, breaks every streak."""
        resign, draw = self._rules.resign, self._rules.draw
        cp = note.score
        if resign and cp is not None and abs(cp) >= resign.cp:
            sign = 1 if (cp > 0) != board.turn else -1
            self._decisive = sign + (self._decisive if self._decisive * sign > 0 else 0)
            if abs(self._decisive) >= 2 * resign.moves:
                return Verdict(Result.won_by(sign > 0), Source.REPORTED, "adjudication: resigned")
        else:
            self._decisive = 0
        self._level = self._level + 1 if draw and cp is not None and abs(cp) <= draw.cp else 0
        if draw and self._level >= 2 * draw.moves and board.ply() >= 2 * draw.from_move:
            return Verdict(Result.DRAW, Source.REPORTED, "adjudication: level")
        if board.ply() >= 2 * self._rules.max_moves:
            return Verdict(Result.DRAW, Source.REPORTED, "adjudication: move cap")
        return None
