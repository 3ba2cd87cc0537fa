"""What the opponent is likely to play."""

from collections.abc import Mapping

import chess

from uci_proxy.book.choose.traps import natural_replies, opponent_depth
from uci_proxy.book.choose.walking import Arrival, strays_from
from uci_proxy.book.model.context import ANYONE, Context
from uci_proxy.book.model.evidence import Evidence
from uci_proxy.book.model.params import GROWTH
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.replies import UNKNOWN, Prediction, Shares, mixed, predict, with_met
from uci_proxy.book.storage.depth_tables import depths_at
from uci_proxy.book.storage.moves import listed_at
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.book.storage.scouting import scouted_book_at
from uci_proxy.book.storage.store import Book
from uci_proxy.book.storage.visits import met_replies
from uci_proxy.game.keys import key_after, legal_move, move_key
from uci_proxy.game.line import Line


def prediction_at(
    book: Book, position: int, moves: Mapping[str, Evidence], opponent: int = ANYONE
) -> Prediction:
    """`moves` are those that the book lists there."""
    prediction = predict(moves, theory_at(position))
    if not opponent:
        return prediction
    met = met_replies(book, position, opponent)
    return prediction.of_opponent(met, scouted_book_at(book, position, opponent))


def scouted_replies(book: Book, position: int, opponent: int) -> Shares:
    """Only those that its games or its book show."""
    met, known = met_replies(book, position, opponent), scouted_book_at(book, position, opponent)
    return _named(Prediction({}, {}, 0.0).of_opponent(met, known).shares())


def _named(shares: Shares) -> dict[str, float]:
    return {move: share for move, share in shares.items() if move not in UNKNOWN}


def likely_replies(book: Book, position: int, policy: Policy, context: Context) -> dict[str, float]:
    return replies_at(book, position, policy, context.opponent)[0]


def replies_at(
    book: Book, position: int, policy: Policy, opponent: int
) -> tuple[dict[str, float], float]:
    """With the chance that they come from a book."""
    prediction = prediction_at(book, position, listed_at(book, position), opponent)
    shares = prediction.shares()
    if policy.traps and (table := depths_at(book, position)):
        shares = natural_replies(table, opponent_depth(book, opponent, policy))
    elif opponent:
        return _named(shares), prediction.in_book
    met = met_replies(book, position, opponent)
    return _named(with_met(shares or UNKNOWN, met, GROWTH.predicted_games)), prediction.in_book


class ExpectedOpponent:
    """Its replies along one walk. Where it has begun to think, we choose otherwise."""

    def __init__(self, book: Book, policy: Policy, context: Context) -> None:
        self._book, self._policy, self._context = book, policy, context
        self._is_thinking: dict[Line, bool] = {}

    def context_at(self, here: Arrival) -> Context:
        """For our move."""
        thinks = self._is_thinking.get(here.line.cut(-1)) if here.line.moves else None
        return self._context._replace(is_thinking=thinks)

    def replies(self, here: Arrival) -> dict[str, float]:
        """Their chances leave some over, for the replies that nothing foresees."""
        opponent, earlier = self._context.opponent, self._is_thinking.get(here.line.cut(-2), False)
        shares, in_book = replies_at(self._book, here.position, self._policy, opponent)
        thinks = self._is_thinking[here.line] = earlier or in_book < 0.5
        if (unknown := 1 - sum(shares.values())) > GROWTH.unforeseen_reply:
            # An analysis's best line leaves an answer in the book, and not the reply before it.
            answered = strays_from(here.board, _Listed(self._book))
            texts = [move_key(here.board, move) for move in answered]
            likely = mixed((1, dict.fromkeys(texts, 1.0)), (1, shares))
            more = GROWTH.answered_share * unknown
            return {move: shares.get(move, 0.0) + more * own for move, own in likely.items()}
        met = len(met_replies(self._book, here.position, opponent))
        foreseen = 1 - GROWTH.unforeseen_shares[thinks] / (1 + met / GROWTH.opponent_games)
        return {move: foreseen * share for move, share in shares.items()}


class _Listed:
    def __init__(self, book: Book) -> None:
        self._book = book

    def __contains__(self, position: object) -> bool:
        return isinstance(position, int) and bool(listed_at(self._book, position))


def likeliest_reply(
    book: Book, board: chess.Board, move: chess.Move, policy: Policy, context: Context
) -> chess.Move | None:
    """The most common answer to `move`, to ponder on."""
    replies = likely_replies(book, key_after(board, move), policy, context)
    after = board.copy(stack=False)
    after.push(move)
    return legal_move(after, max(replies, key=replies.__getitem__, default=""))
