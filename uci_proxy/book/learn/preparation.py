"""Back up values over one opponent's known repertoire. Other opponents' choices do not change."""

import itertools
import statistics
from typing import NamedTuple

import chess

from uci_proxy.book.learn.visits import links_of
from uci_proxy.book.model.context import Context
from uci_proxy.book.model.evidence import MoveStats, Prepared
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import OutOfBook, playable
from uci_proxy.book.model.replies import Prediction, Scouted
from uci_proxy.book.model.sampling import rough_chances
from uci_proxy.book.storage import scouting
from uci_proxy.book.storage.evidence import evidence_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import legal_move, position_key

_LEAST_REACH = 1e-4


def prepare_for_all(book: Book) -> None:
    for opponent, _ in scouting.scouted_names(book):
        count_scouted_games(book, opponent)
        prepare_for(book, opponent)


def count_scouted_games(book: Book, opponent: int) -> None:
    """Recent games count more."""
    found: dict[tuple[int, str], Scouted] = {}
    ages = {True: itertools.count(), False: itertools.count()}
    for color, points, imposed, line in scouting.scouted_games(book, opponent):
        weight = 0.5 ** (next(ages[color]) / book.params.scouting_half_life)
        first = imposed + (line.turn_at(imposed) != color)
        for position, move, _ in itertools.islice(links_of(line), first, None, 2):
            old = found.get((position, move), Scouted(0.0, 0, 0.0))
            found[position, move] = Scouted(old.weight + weight, old.games + 1, old.points + points)
    scouting.put_scouted(book, opponent, found)


def prepare_for(book: Book, opponent: int) -> None:
    """The caller holds the transaction."""
    preparing, board = _Preparing(book, opponent), chess.Board()
    preparing.our_turn(board, 1.0)
    preparing.their_turn(board, 1.0, 0.5, 0.0)
    scouting.put_prepared(book, opponent, preparing.rows)


class _Outcome(NamedTuple):
    score: float
    lead: float


class _Preparing:
    def __init__(self, book: Book, opponent: int) -> None:
        self._book, self._opponent = book, opponent
        self._done: dict[int, _Outcome | None] = {}
        self._knows_its_book = scouting.knows_its_book(book, opponent)
        games = scouting.scouted_games(book, opponent)
        self._pars = {
            color: statistics.fmean([own.points for own in games if own.color == color] or [0.5])
            for color in chess.COLORS
        }
        """Its score with each colour."""
        self.rows: list[tuple[int, str, Prepared]] = []

    def our_turn(self, board: chess.Board, reach: float) -> _Outcome | None:
        """None where the book has no answer."""
        if (position := position_key(board)) in self._done or reach < _LEAST_REACH:
            return self._done.get(position)
        self._done[position] = None
        moves, params = evidence_at(self._book, position), self._book.params
        known = playable(moves, Policy(), Context(), params)
        if isinstance(known, OutOfBook) or board.ply() >= Policy().depth:
            return None
        found = {}
        for text, posterior in known.items():
            if move := legal_move(board, text):
                board.push(move)
                found[text] = self._prepared(board, reach, posterior.score, moves[text].stats)
                board.pop()
                self.rows.append((position, text, found[text]))
                moves[text] = moves[text]._replace(prepared=found[text])
        chosen = playable(moves, Policy(), Context(), params)
        shares = {} if isinstance(chosen, OutOfBook) else rough_chances(chosen)
        scores = {m: own.backed_up if (own := moves[m].stats) else known[m].score for m in found}
        self._done[position] = _Outcome(
            sum(shares.get(move, 0) * (scores[move] + own.gain) for move, own in found.items()),
            1 + sum(shares.get(move, 0) * own.lead for move, own in found.items()),
        )
        return self._done[position]

    def _prepared(
        self, board: chess.Board, reach: float, prior: float, stats: MoveStats | None
    ) -> Prepared:
        score, lead = prior, 0.0
        if stats:
            score = stats.backed_up
            lead = stats.lead_on_thinker if self._knows_its_book else stats.lead_on_book
        scouted = scouting.scouted_at(self._book, position_key(board), self._opponent).values()
        games, points = sum(own.games for own in scouted), sum(own.points for own in scouted)
        # Its own bad results there weigh as any other games do beside the evaluations.
        weight = games + (stats.weight if stats else self._book.params.prior_games)
        shortfall = (self._pars[board.turn] * games - points) / weight
        after = self.their_turn(board, reach, score, lead)
        return Prepared(after.score - score + shortfall, after.lead)

    def their_turn(self, board: chess.Board, reach: float, score: float, lead: float) -> _Outcome:
        """`score` and `lead` hold where its moves are not known."""
        scouted = scouting.scouted_at(self._book, position_key(board), self._opponent)
        shares, _, in_book = Prediction({}, {}, 0.0).of_player(scouted, self._book.params)
        games = sum(own.games for own in scouted.values())
        # A move that was seen only once may have been thought about.
        cost = 1 - 1 / games if games else 1.0
        known_score, known_lead = 0.0, -cost
        for text, share in shares.items():
            child = None
            if move := legal_move(board, text):
                board.push(move)
                child = self.our_turn(board, reach * share * in_book)
                board.pop()
            known_score += share * (child.score if child else score)
            known_lead += share * (child.lead if child else 0.0)
        return _Outcome(
            score + in_book * (known_score - score), lead + in_book * (known_lead - lead)
        )
