"""The learned counts, which follow from the game log and from nothing else."""

import chess

from uci_proxy.book.evidence import THINKING
from uci_proxy.book.store import Book
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result

LEARNED_PLIES = 40
"""A game teaches this far, or to its last book move if that came later."""


def lessons(record: GameRecord) -> set[tuple[int, str]]:
    """The positions and moves that a game's result counts for.

    Only our own moves: the opponent's results tell how strong it is, not how we would fare.
    """
    horizon = max([LEARNED_PLIES, *(ply + 1 for ply, note in record.notes.items() if note.book)])
    took_over = min((ply for ply, note in record.notes.items() if not note.book), default=None)
    found = set()
    board = record.line.board(0)
    for ply, text in enumerate(record.line.moves[:horizon]):
        move = chess.Move.from_uci(text)
        if board.turn == record.color:
            position = position_key(board)
            found.add((position, move_key(board, move)))
            if ply == took_over:
                found.add((position, THINKING))
        board.push(move)
    return found


def learn(book: Book, record: GameRecord, times: int = 1) -> None:
    """Count a game, or with `times` -1 take it back."""
    verdict = record.verdict
    if verdict.result is Result.UNKNOWN:
        return
    counts = [times * count for count in verdict.result.tally(record.color)]
    keys = [(position, move, verdict.forfeit) for position, move in lessons(record)]
    book.db.executemany(
        "INSERT INTO learned VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " wins = wins + excluded.wins, draws = draws + excluded.draws,"
        " losses = losses + excluded.losses",
        [(*key, *counts) for key in keys],
    )
    if times < 0:
        book.db.executemany(
            "DELETE FROM learned WHERE position = ? AND move = ? AND forfeit = ?"
            " AND wins + draws + losses = 0",
            keys,
        )
