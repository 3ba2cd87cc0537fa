"""Play one game from the start position."""

import random
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import chess

from uci_proxy.analysis.study import Study
from uci_proxy.book.occasion import ANYONE, Occasion, name_id
from uci_proxy.book.policy import Policy
from uci_proxy.book.selection import Candidate, choose
from uci_proxy.book.store import Book
from uci_proxy.engine.client import EngineClient, EngineFailure
from uci_proxy.game.keys import legal_move
from uci_proxy.game.record import Note
from uci_proxy.game.result import Result, Source, Verdict
from uci_proxy.game.verdicts import by_rules
from uci_proxy.match.clock import Clock
from uci_proxy.match.referee import Referee
from uci_proxy.match.setup import Adjudication, Limits
from uci_proxy.uci.effort import UNLIMITED, effort_of
from uci_proxy.uci.lines import final_evaluation, host_text, position_line


class Fault(StrEnum):
    CRASH = "crash"
    HANG = "hang"
    ILLEGAL = "illegal move"
    TIME = "time forfeit"


class Seat(NamedTuple):
    engine: EngineClient
    book: Book | None = None
    policy: Policy = Policy()
    study: Study | None = None
    opponent: int = ANYONE
    depth: int = 0

    def book_move(self, board: chess.Board, effort: int, rng: random.Random) -> chess.Move | None:
        if not self.book or board.ply() >= self.policy.depth:
            return None
        if self.study and (move := self.study.move(self.book, board)):
            return move
        engine = name_id(host_text(self.engine.name))
        occasion = Occasion(self.opponent, engine, effort)
        choice = choose(self.book, board, self.policy, rng, occasion)
        return choice.move if isinstance(choice, Candidate) else None


class Played(NamedTuple):
    moves: tuple[str, ...]
    notes: tuple[Note, ...]
    verdict: Verdict
    """In a forfeit the reason is a Fault, and the side to move committed it."""
    detail: str = ""


def play_game(
    seats: Sequence[Seat], limits: Limits, adjudication: Adjudication, rng: random.Random
) -> Played:
    """`seats` is White, then Black. After a forfeit the offender's engine needs a restart."""
    board, clock, referee = chess.Board(), Clock(limits, rng), Referee(adjudication)
    moves: list[str] = []
    notes: list[Note] = []

    def forfeit(fault: Fault, detail: str) -> Played:
        unwinnable = fault is Fault.TIME and board.has_insufficient_material(not board.turn)
        result = Result.DRAW if unwinnable else Result.won_by(not board.turn)
        return Played(
            tuple(moves), tuple(notes), Verdict(result, Source.REPORTED, fault, True), detail
        )

    while True:
        seat = seats[len(moves) % 2]
        engine, go = seat.engine, clock.go_line(board.fullmove_number, seat.depth)
        effort = UNLIMITED if engine.is_weakened else effort_of(go.split(), board.turn)
        if move := seat.book_move(board, effort, rng):
            note = Note(book=True)
            clock.spend(board.turn, 0, board.fullmove_number)
        else:
            position = position_line(None, moves)
            try:
                reply = engine.search(position, go, clock.patience(board.turn))
            except EngineFailure as failure:
                late = Fault.TIME if limits.clock else Fault.HANG
                return forfeit(late if failure.timed_out else Fault.CRASH, f"'{go}': {failure}")
            if not clock.spend(board.turn, reply.seconds, board.fullmove_number):
                return forfeit(Fault.TIME, f"{engine.name} took {reply.seconds:.3f} s for '{go}'.")
            if not (answer := legal_move(board, reply.move)):
                return forfeit(
                    Fault.ILLEGAL, f"{engine.name} played '{reply.move}' in {board.fen()}."
                )
            cp, mate, depth, _ = final_evaluation(reply.infos)
            kept_effort = None if effort == UNLIMITED else effort
            move, note = answer, Note(False, cp, mate, depth, kept_effort)
        board.push(move)
        moves.append(move.uci())
        notes.append(note)
        if verdict := by_rules(board) or referee.after_move(board, note):
            return Played(tuple(moves), tuple(notes), verdict)
