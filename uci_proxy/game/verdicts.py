"""What the board and the engine's last evaluations say about a game's result."""

import chess

from uci_proxy.game.record import Note
from uci_proxy.game.result import Result, Source, Verdict

DECISIVE_CP = 300
LEVEL_CP = 30
LEVEL_MOVES = 3
EARLIEST_DRAW_PLY = 60
"""Every opening is level, so a level game that stops early was more likely broken off."""


def by_rules(board: chess.Board) -> Verdict | None:
    """The verdict on a game that stopped here. Hosts claim draws as soon as they stand."""
    # Matches ask after every move, so the common case is ruled out cheaply first.
    can_mate = board.pawns or board.rooks or board.queens
    if not (can_mate and any(board.generate_legal_moves())) and (outcome := board.outcome()):
        reason = outcome.termination.name.lower().replace("_", " ")
        return Verdict(Result(outcome.result()), Source.RULES, reason)
    if board.is_fifty_moves():
        return Verdict(Result.DRAW, Source.RULES, "fifty moves")
    if board.halfmove_clock >= 8 and board.is_repetition(3):
        return Verdict(Result.DRAW, Source.RULES, "threefold repetition")
    return None


def by_evaluations(board: chess.Board, color: chess.Color, notes: list[Note]) -> Verdict:
    """A guess from `color`'s notes, oldest first. One lone search is no game."""
    if len(notes) < 2:
        return Verdict()
    if board.turn != color and any(map(board.gives_checkmate, board.legal_moves)):
        return Verdict(Result.won_by(not color), Source.INFERRED, "mate in one")
    last = notes[-1]
    if last.mate:
        return Verdict(Result.won_by(color == (last.mate > 0)), Source.INFERRED, "mate score")
    if last.cp is None:
        return Verdict()
    if abs(last.cp) >= DECISIVE_CP:
        return Verdict(Result.won_by(color == (last.cp > 0)), Source.INFERRED, "decisive score")
    level = all(note.cp is not None and abs(note.cp) <= LEVEL_CP for note in notes[-LEVEL_MOVES:])
    if (level and board.ply() >= EARLIEST_DRAW_PLY) or (
        abs(last.cp) <= LEVEL_CP and board.can_claim_draw()
    ):
        return Verdict(Result.DRAW, Source.INFERRED, "level score")
    return Verdict()
