"""Where games against an opponent will go, and where the book runs out on the way."""

import bisect
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import chess

from uci_proxy.book.choose.predicting import ExpectedOpponent, scouted_replies
from uci_proxy.book.choose.selection import chances_at
from uci_proxy.book.choose.walking import FROM_THE_START, Arrival, Start, best_first, line_ends
from uci_proxy.book.model.context import Context
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.replies import Shares, mixed
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.book.storage.scouting import scouted_book_at
from uci_proxy.book.storage.store import Book
from uci_proxy.book.storage.visits import met_replies
from uci_proxy.game.keys import key_after, move_key
from uci_proxy.game.line import Line

_MOST_POSITIONS = 3000
_TRIED_GAMES = 600
_WORTH_SHOWING = 0.005
_BEGINNING = 4
"""Plies."""
_MAIN_LINE_SHARE = 0.1
"""A main line ends where fewer of the games that began with it go on."""


class Prospect(NamedTuple):
    line: Line
    color: chess.Color
    """Ours."""
    share: float
    """Of our games with that colour."""
    onward: tuple[str, ...] = ()
    """The likeliest moves after the line."""

    @property
    def goes_on(self) -> str:
        return self.line.board().variation_san(map(chess.Move.from_uci, self.onward))


class Prospects:
    def __init__(
        self, book: Book, policy: Policy, context: Context, starts: Sequence[Start] = FROM_THE_START
    ) -> None:
        self._book, self._policy, self._starts = book, policy, starts
        self._opponent = ExpectedOpponent(book, policy, context)
        self._known: dict[tuple[Line, bool], Shares] = {}

    def _shares(self, here: Arrival) -> Shares:
        if (place := (here.line, here.ours)) not in self._known:
            self._known[place] = (
                chances_at(self._book, here.board, self._policy, self._opponent.context_at(here))
                if here.ours
                else self._opponent.replies(here)
            )
        return self._known[place]

    def positions(self) -> Iterator[Arrival]:
        """For either colour, the likeliest first."""
        arrivals = best_first(self._starts, self._shares, self._policy.depth)
        return itertools.islice((own for own in arrivals if own.is_new), _MOST_POSITIONS)

    def book_moves(self) -> float:
        """The mean of a game, up to our first search. The same book gives the same figure."""

        rng, moves = random.Random(0), 0

        def drawn(here: Arrival) -> Shares:
            nonlocal moves
            shares = self._shares(here)
            moves += bool(here.ours and shares)
            # What the shares leave over is a reply that nothing foresees.
            chances = [*shares.values(), max(0.0, 1 - sum(shares.values()))]
            [move] = rng.choices([*shares, None], chances)
            return {move: 1.0} if move else {}

        sums = list(itertools.accumulate(own[0] for own in self._starts))
        for game in range(_TRIED_GAMES):
            start = self._starts[bisect.bisect(sums, (game + 0.5) / _TRIED_GAMES * sums[-1])]
            list(best_first([start], drawn, self._policy.depth))
        return moves / _TRIED_GAMES

    def holes(self, limit: int) -> list[Prospect]:
        """The positions that games reach most often, and in which the book has no move."""
        found = (
            Prospect(own.line, own.board.turn, own.reach)
            for own in self.positions()
            if own.ours and own.board.ply() < self._policy.depth
            if not own.board.is_game_over() and not self._shares(own)
        )
        return list(itertools.islice(found, limit))

    def main_lines(self, color: chess.Color) -> list[Prospect]:
        """The likeliest ways through the first two moves, each with what most often follows."""

        def likeliest(here: Arrival) -> Shares:
            shares = self._shares(here)
            move = max(shares, key=shares.__getitem__, default="")
            return (
                {move: shares[move]}
                if move and here.reach * shares[move] >= _MAIN_LINE_SHARE
                else {}
            )

        def beginning(here: Arrival) -> Shares:
            is_short = len(here.line.moves) < _BEGINNING and here.reach >= _WORTH_SHOWING
            return self._shares(here) if is_short else {}

        found, starts = [], [own for own in self._starts if own[2] == color]
        for first in line_ends(best_first(starts, beginning, self._policy.depth)):
            if first.reach >= _WORTH_SHOWING:
                *_, last = best_first([(1.0, first.line, color)], likeliest, self._policy.depth)
                onward = last.line.moves[len(first.line.moves) :]
                found.append(Prospect(first.line, color, first.reach, onward))
        return found


def repertoire_of(book: Book, opponent: int, color: chess.Color, limit: int) -> list[Prospect]:
    """Its likeliest first two moves with that colour, against the moves that it has met.

    A book does not say how often it meets a move, so there theory does.
    """

    def shares(here: Arrival) -> Shares:
        if not here.ours:
            return scouted_replies(book, here.position, opponent)
        legal = [*here.board.legal_moves]
        after = {move_key(here.board, m): key_after(here.board, m) for m in legal}
        met = {move: len(met_replies(book, key, opponent)) for move, key in after.items()}
        answered = (move for move, key in after.items() if scouted_book_at(book, key, opponent))
        theory = theory_at(here.position)
        return mixed((1, met), (1, {move: 1 + theory.get(move, 0) for move in answered}))

    ends = line_ends(best_first([(1.0, Line(), not color)], shares, _BEGINNING))
    return [Prospect(own.line, not color, own.reach) for own in ends[:limit]]
