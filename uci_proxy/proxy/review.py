"""Notice a host that walks backwards through a game, as En Croissant does for its report."""

import chess

from uci_proxy.uci.lines import Go

_CLOCKS = frozenset(["wtime", "btime"])


class Review:
    def __init__(self) -> None:
        self.steps_back = 0
        """In a row, of one ply each. A player's takeback is of two."""
        self._last: tuple[int, int] | None = None

    def see(self, go: Go, board: chess.Board) -> None:
        if not _CLOCKS.isdisjoint(go.words) or go.ponder:
            self.steps_back, self._last = 0, None
            return
        ply, squares = self._last or (0, 0)
        # A move changes the occupied squares in at most four places.
        is_back = board.ply() == ply - 1 and (board.occupied ^ squares).bit_count() <= 4
        self.steps_back = self.steps_back + 1 if is_back else 0
        self._last = board.ply(), board.occupied

    def reset(self) -> None:
        self.steps_back, self._last = 0, None
