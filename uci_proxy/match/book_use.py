"""How much one side of a match has used its book."""

import statistics

import chess

from uci_proxy.match.game import Played

_TIMED_SEARCHES = 4


class BookUse:
    def __init__(self) -> None:
        self.games = self.moves = 0
        self._exits: list[int] = []
        self._saved: list[float] = []

    def add(self, played: Played, color: chess.Color) -> None:
        plies = played.plies_of(color)
        from_book = [ply for ply in plies if played.notes[ply].book]
        self.games, self.moves = self.games + 1, self.moves + len(from_book)
        later = [ply for ply in plies if ply > max(from_book, default=-1)][:_TIMED_SEARCHES]
        if not later:
            return
        note = played.notes[later[0]]
        if from_book and (cp := note.score) is not None:
            self._exits.append(cp)
        if played.milliseconds:
            a_search = statistics.fmean(played.milliseconds[ply] for ply in later) / 1000
            self._saved.append(len(from_book) * a_search)

    @property
    def moves_a_game(self) -> float:
        return self.moves / max(self.games, 1)

    @property
    def exit_cp(self) -> float | None:
        """The median of the engine's first scores after the book."""
        return statistics.median(self._exits) if self._exits else None

    @property
    def seconds_saved(self) -> float | None:
        """A game: its book moves, each priced as one of the searches that followed them."""
        return statistics.fmean(self._saved) if self._saved else None
