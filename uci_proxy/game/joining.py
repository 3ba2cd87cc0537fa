"""A game that goes on after the proxy was restarted comes in two records. Make them one."""

from dataclasses import replace

import chess

from uci_proxy.game.keys import position_key
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Source


def joined(earlier: GameRecord, later: GameRecord) -> GameRecord | None:
    """None unless `later` begins at the last turn that `earlier` saw, or at the one after it."""
    if not earlier.notes or earlier.started > later.started:
        return None
    meeting = _ply(later.line, later.first_asked) - _ply(earlier.line, 0)
    if meeting - earlier.last_asked not in (0, 2) or meeting <= earlier.first_asked:
        return None
    if (
        earlier.line.chess960 != later.line.chess960
        or (before := _way(earlier, later, meeting)) is None
    ):
        return None
    shift = meeting - later.first_asked
    line = earlier.line._replace(moves=before + later.line.moves[later.first_asked :])
    # A PGN game may have settled the first part already, with all the moves.
    is_settled = earlier.verdict.source is Source.PGN and later.verdict.source is not Source.PGN
    if is_settled and not earlier.line.continues(line.cut(later.last_asked + shift)):
        return None
    notes = {ply: note for ply, note in earlier.notes.items() if ply < meeting}
    return replace(
        earlier if is_settled else later,
        uid=earlier.uid,
        started=earlier.started,
        line=earlier.line if is_settled else line,
        notes=notes | {ply + shift: note for ply, note in later.notes.items()},
        last_asked=later.last_asked + shift,
        opponent=earlier.opponent or later.opponent,
        weakened=earlier.weakened or later.weakened,
        imposed_plies=earlier.imposed_plies,
        time_control=earlier.time_control,
    )


def _ply(line: Line, index: int) -> int:
    """As the move numbers count it."""
    return line.board(0).ply() + index if line.fen else index


def _way(earlier: GameRecord, later: GameRecord, meeting: int) -> tuple[str, ...] | None:
    """The moves from the earlier start to the later record's first turn."""
    known = earlier.line.cut(min(meeting, earlier.last_asked + 1))
    if later.line.same_start(known):
        return later.line.moves[:meeting] if later.line.continues(known) else None
    # A host that sends only positions leaves the moves between to be found.
    board, target = known.board(), position_key(later.line.board(later.first_asked))
    found = _moves_to(board, target, meeting - len(known.moves))
    return None if found is None else known.moves + found


def _moves_to(board: chess.Board, target: int, plies: int) -> tuple[str, ...] | None:
    if not plies:
        return () if position_key(board) == target else None
    for move in list(board.legal_moves):
        board.push(move)
        rest = _moves_to(board, target, plies - 1)
        board.pop()
        if rest is not None:
            return (move.uci(), *rest)
    return None
