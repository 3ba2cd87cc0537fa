"""Give the moves on the way to an analysis their values. Callers hold the transaction."""

from collections.abc import Iterable, Iterator

import chess

from uci_proxy.book.choose.predicting import prediction_at
from uci_proxy.book.model.backup import PositionValue, backed_up, position_value
from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import BackedUp, Evidence
from uci_proxy.book.storage import graph
from uci_proxy.book.storage.moves import evidence_at, listed_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import key_after, legal_move, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.steps import steps_of


def link(book: Book, position: int, line: Line, moves: Iterable[str] = ()) -> None:
    """`line` leads to the position, and `moves` are those that were searched there."""
    graph.put_links(book, list(_links(book, line, moves)))
    graph.mark_changed(book, position)


def _links(book: Book, line: Line, moves: Iterable[str]) -> Iterator[graph.Link]:
    board = line.board(0)
    for step in steps_of(line):
        if not graph.has_link(book, step.position, step.move):
            yield graph.Link(*step, board.shredder_fen(), board.ply())
        board.push(chess.Move.from_uci(line.moves[len(board.move_stack)]))
    for text in moves:
        if move := legal_move(board, text):
            step_on = position_key(board), text, key_after(board, move)
            yield graph.Link(*step_on, board.shredder_fen(), board.ply())


def back_up(book: Book, count: int) -> bool:
    """About so many values of stale moves, the deepest first. False once none is left."""
    while count > 0:
        if not (own := graph.deepest_stale(book)):
            return False
        board = chess.Board(own.fen, chess960=True)
        opponents = ANYONE, *graph.valued_opponents(book, own)
        changes = [value_move(book, board, own.move, opponent) for opponent in opponents]
        graph.mark_done(book, own, any(changes))
        count -= len(opponents)
    return True


def searched_at(book: Book, position: int, opponent: int) -> dict[str, Evidence]:
    """Against one opponent, the engine's searches in our games count too.

    How those games went does not, since each choice of a move allows for that.
    """
    if not opponent:
        return listed_at(book, position)
    moves = evidence_at(book, position, opponent)
    return {move: own._replace(others=None, against=None) for move, own in moves.items()}


def value_move(book: Book, board: chess.Board, text: str, opponent: int = ANYONE) -> bool:
    """From the positions after its replies. False if its value stays as it was."""
    position = position_key(board)
    moves, move = searched_at(book, position, opponent), legal_move(board, text)
    if not move or text not in moves:
        return False
    board.push(move)
    replies = listed_at(book, after := position_key(board))
    prediction = prediction_at(book, after, replies, opponent)
    children = {}
    for reply in {*prediction.from_book, *prediction.by_thinking}:
        answer, search = legal_move(board, reply), replies.get(reply, Evidence()).search
        if answer and (
            child := position_value(searched_at(book, key_after(board, answer), opponent))
        ):
            children[reply] = child
        elif search:
            children[reply] = PositionValue.after(search)
    board.pop()
    found = backed_up(moves, text, prediction, children)
    # No choice would notice less.
    ahead = round(found.ahead_of_book, 2), round(found.ahead_of_thinker, 2)
    value = BackedUp(round(found.gain, 4), round(found.games, -1), *ahead)
    graph.put_value(book, position, text, value, opponent)
    return value != moves[text].backed_up
