"""Tolerance-Thompson selection: the one rule by which any book move is chosen."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import chess

from uci_proxy.book.evidence import evidence_at
from uci_proxy.book.occasion import ANY_OCCASION, ANYONE, Occasion
from uci_proxy.book.policy import Policy
from uci_proxy.book.posterior import Posterior, is_better_to_think, is_decided, posteriors
from uci_proxy.book.profiles import profiled_depth
from uci_proxy.book.replies import likely_replies
from uci_proxy.book.store import Book
from uci_proxy.book.traps import with_traps
from uci_proxy.game.keys import legal_move, position_key


class Candidate(NamedTuple):
    move: chess.Move
    posterior: Posterior


class OutOfBook(NamedTuple):
    reason: str


PAST_DEPTH = OutOfBook("past BookDepth")
_NOT_IN_BOOK = "the position is not in the book"
_ILLEGAL = OutOfBook("the book's moves here are illegal")


def candidates(
    book: Book, board: chess.Board, policy: Policy, occasion: Occasion = ANY_OCCASION
) -> list[Candidate] | OutOfBook:
    """The moves that `choose` draws from."""
    known = _worth_playing(book, board, policy, occasion)
    if isinstance(known, OutOfBook):
        return known
    moves = {text: legal_move(board, text) for text in known}
    return [Candidate(move, known[text]) for text, move in moves.items() if move] or _ILLEGAL


def choose(
    book: Book,
    board: chess.Board,
    policy: Policy,
    rng: random.Random,
    occasion: Occasion = ANY_OCCASION,
) -> Candidate | OutOfBook:
    known = _worth_playing(book, board, policy, occasion)
    if isinstance(known, OutOfBook):
        return known
    # Only a hash collision or damage makes a move illegal, so only the one drawn is checked.
    while known:
        text = list(known)[pick(list(known.values()), policy, rng)]
        posterior = known.pop(text)
        if move := legal_move(board, text):
            return Candidate(move, posterior)
    return _ILLEGAL


def _worth_playing(
    book: Book, board: chess.Board, policy: Policy, occasion: Occasion
) -> dict[str, Posterior] | OutOfBook:
    if board.ply() >= policy.depth:
        return PAST_DEPTH
    position = position_key(board)
    moves = evidence_at(book, position, occasion.opponent)
    known = posteriors(moves, policy.frequency, policy.imported_cap, occasion) if moves else None
    if not known:
        is_known = any(own.is_listed for own in moves.values())
        return OutOfBook("no book move here may be played" if is_known else _NOT_IN_BOOK)
    if earlier := _earlier_setups(board):
        known = {text: known[text] for text in known if not _returns(board, text, earlier)}
    if not known:
        return OutOfBook("every book move here would invite a repetition")
    if is_better_to_think(moves, known):
        if is_decided(moves):
            return OutOfBook("the game is decided")
        return OutOfBook("every book move here scores worse than thinking")
    return with_traps(book, position, known, policy, occasion.opponent)


def _returns(board: chess.Board, text: str, earlier: set[chess.Bitboard]) -> bool:
    move = chess.Move.from_uci(text)
    return _moved(board.occupied_co[board.turn], move) in earlier and not board.is_zeroing(move)


def _moved(pieces: chess.Bitboard, move: chess.Move) -> chess.Bitboard:
    return pieces ^ chess.BB_SQUARES[move.from_square] ^ chess.BB_SQUARES[move.to_square]


def _earlier_setups(board: chess.Board) -> set[chess.Bitboard]:
    """Where the mover's pieces have stood since the last capture or pawn move.

    Going back to one of these either repeats a position or lets the opponent repeat it.
    """
    setups = set()
    pieces = board.occupied_co[board.turn]
    for back in range(2, min(board.halfmove_clock, len(board.move_stack)) + 1, 2):
        pieces = _moved(pieces, board.move_stack[-back])
        setups.add(pieces)
    return setups


def pick(options: Sequence[Posterior], policy: Policy, rng: random.Random) -> int:
    """Sample each move's score, then choose among those within the tolerance of the best."""
    if len(options) == 1:
        return 0
    gamma, draw_value = rng.gammavariate, 0.5 + policy.contempt
    samples = []
    for wins, draws, losses in options:
        win, draw, loss = gamma(wins, 1), gamma(draws, 1), gamma(losses, 1)
        samples.append((win + draw_value * draw) / (win + draw + loss))
    best = max(samples)
    if not policy.tolerance:
        return samples.index(best)
    weights = [max(0.0, 1 - (best - sample) / policy.tolerance) for sample in samples]
    return rng.choices(range(len(options)), weights)[0]


def likeliest_reply(
    book: Book, board: chess.Board, move: chess.Move, opponent: int = ANYONE
) -> chess.Move | None:
    """The most common answer to `move`, to ponder on."""
    board.push(move)
    try:
        replies = likely_replies(book, position_key(board), profiled_depth(book, opponent))
        return legal_move(board, max(replies, key=replies.__getitem__, default=""))
    finally:
        board.pop()
