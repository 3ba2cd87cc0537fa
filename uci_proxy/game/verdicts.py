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
        return _ruled(Result(outcome.result()), reason)
    if board.is_fifty_moves():
        return _ruled(Result.DRAW, "fifty moves")
    if board.halfmove_clock >= 8 and board.is_repetition(3):
        return _ruled(Result.DRAW, "threefold repetition")
    return None


def _ruled(result: Result, reason: str) -> Verdict:
    return Verdict(result, Source.RULES, reason, standing=result)


def _standing(standing: Result, reason: str) -> Verdict:
    return Verdict(Result.UNKNOWN, Source.INFERRED, reason, standing=standing)


def by_evaluations(board: chess.Board, color: chess.Color, notes: list[Note]) -> Verdict:
    """The standing, from `color`'s notes, oldest first. One lone search is no game."""
    if len(notes) < 2:
        return Verdict()
    if board.turn != color and any(map(board.gives_checkmate, board.legal_moves)):
        return _standing(Result.won_by(not color), "mate in one")
    last = notes[-1]
    if last.mate:
        return _standing(Result.won_by(color == (last.mate > 0)), "mate score")
    if last.cp is None:
        return Verdict()
    if abs(last.cp) >= DECISIVE_CP:
        return _standing(Result.won_by(color == (last.cp > 0)), "decisive score")
    level = all(note.cp is not None and abs(note.cp) <= LEVEL_CP for note in notes[-LEVEL_MOVES:])
    if (level and board.ply() >= EARLIEST_DRAW_PLY) or (
        abs(last.cp) <= LEVEL_CP and board.can_claim_draw()
    ):
        return _standing(Result.DRAW, "level score")
    return Verdict()
