"""What the opponent is likely to play."""

import chess

from uci_proxy.book.choose.traps import natural_replies, opponent_depth
from uci_proxy.book.model.context import ANY_CONTEXT, Context
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.replies import reply_weights
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.cache import Node, latest_visits
from uci_proxy.book.storage.predictions import prediction_at
from uci_proxy.book.storage.scouting import is_scouted, knows_its_book, scouted_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import legal_move, position_key


def likely_replies(
    book: Book, position: int, trap_depth: int | None = None, context: Context = ANY_CONTEXT
) -> dict[str, float]:
    """Weights. With traps on, `trap_depth` is how deep the opponent looks."""
    prediction = prediction_at(book, position, analysis_at(book, position))
    if trap_depth and (natural := natural_replies(book, position, trap_depth)):
        prediction = prediction._replace(by_thinking=natural)
    is_thinking = context.is_thinking
    if is_scouted(book, context.opponent):
        scouted = scouted_at(book, position, context.opponent)
        prediction = prediction.of_player(scouted, book.params)
        is_thinking = not scouted and knows_its_book(book, context.opponent)
    visits = latest_visits(book, Node(position, False), context.opponent)
    return reply_weights(visits, prediction.shares(is_thinking), book.params)


def likeliest_reply(
    book: Book, board: chess.Board, move: chess.Move, policy: Policy, context: Context
) -> chess.Move | None:
    """The most common answer to `move`, to ponder on."""
    after = board.copy(stack=False)
    after.push(move)
    depth = opponent_depth(book, context.opponent, policy) if policy.traps else None
    replies = likely_replies(book, position_key(after), depth, context)
    return legal_move(after, max(replies, key=replies.__getitem__, default=""))
