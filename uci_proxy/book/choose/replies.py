"""What the opponent is likely to play."""

import chess

from uci_proxy.book.choose.traps import natural_replies, opponent_depth
from uci_proxy.book.model.node_values import expected_replies, reply_weights, thinking_replies
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.cache import Node, latest_visits
from uci_proxy.book.storage.evidence import imported_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import legal_move, position_key


def likely_replies(book: Book, position: int, trap_depth: int | None = None) -> dict[str, float]:
    """Weights. With traps on, `trap_depth` is how deep the opponent looks."""
    modelled = natural_replies(book, position, trap_depth) if trap_depth else {}
    modelled = modelled or thinking_replies(analysis_at(book, position), book.params)
    expected = expected_replies(imported_at(book, position), modelled)
    return reply_weights(latest_visits(book, Node(position, False)), expected, book.params)


def likeliest_reply(
    book: Book, board: chess.Board, move: chess.Move, policy: Policy, opponent: int
) -> chess.Move | None:
    """The most common answer to `move`, to ponder on."""
    after = board.copy(stack=False)
    after.push(move)
    depth = opponent_depth(book, opponent, policy) if policy.traps else None
    replies = likely_replies(book, position_key(after), depth)
    return legal_move(after, max(replies, key=replies.__getitem__, default=""))
