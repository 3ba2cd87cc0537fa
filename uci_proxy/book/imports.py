"""Add other people's games to the imported counts."""

from collections.abc import Iterable

import chess

from uci_proxy.book.store import Book
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.result import Result, Tally


class Counts:
    def __init__(self) -> None:
        self._tallies: dict[tuple[int, str], Tally] = {}

    def add(self, line: Line, result: Result, plies: Iterable[int] | None = None) -> None:
        """Count a game for its moves, or for those at `plies`; once each, even if repeated."""
        wanted = set(range(len(line.moves)) if plies is None else plies)
        board = line.board(0)
        seen = {}
        for ply, text in enumerate(line.moves[: max(wanted, default=-1) + 1]):
            move = chess.Move.from_uci(text)
            if ply in wanted:
                seen[position_key(board), move_key(board, move)] = result.tally(board.turn)
            board.push(move)
        for key, tally in seen.items():
            self._tallies[key] = self._tallies.get(key, Tally()).plus(tally)

    def store(self, book: Book, min_games: int = 1) -> int:
        """Add the moves played at least `min_games` times, and return how many they are."""
        rows = sorted((*key, *t) for key, t in self._tallies.items() if t.games >= min_games)
        with book.transaction():
            book.db.executemany(
                "INSERT INTO imported VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " wins = wins + excluded.wins, draws = draws + excluded.draws,"
                " losses = losses + excluded.losses",
                rows,
            )
        return len(rows)
