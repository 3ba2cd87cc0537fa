"""Read PGN with variations as lines to play. Results play no part."""

from collections.abc import Iterator

import chess

from uci_proxy.book.storage.imports import BorrowedRow, weighted
from uci_proxy.formats.pgn_openings import Selection
from uci_proxy.formats.pgn_parse import move_tree, parse_tags, rule_tags
from uci_proxy.formats.pgn_split import RawGame
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.pgn_game import PgnGame, resolve
from uci_proxy.game.result import Result
from uci_proxy.limits import NESTED_VARIATIONS, check_game_length


def repertoire_moves(raw: RawGame, selection: Selection) -> list[BorrowedRow] | None:
    """None for a game that is filtered out. Raises ValueError."""
    sides = selection.sides(parse_tags(raw.tags))
    if not sides:
        return None
    start = PgnGame(rule_tags(raw.tags)[1], (), Result.UNKNOWN).line().board()
    return [
        weighted(position_key(board), move_key(board, move), 1.0)
        for board, move in _every_move(start, move_tree(raw.movetext))
        if board.turn in sides and len(board.move_stack) < selection.depth
    ]


def _every_move(
    board: chess.Board, words: list[tuple[str, bool]]
) -> Iterator[tuple[chess.Board, chess.Move]]:
    """A move marked as a mistake is left out; the answers to it stay."""
    suspended: list[chess.Board] = []
    for word, is_mistake in words:
        if word == "(":
            if not board.move_stack:
                raise ValueError("a variation comes before any move")
            if len(suspended) == NESTED_VARIATIONS:
                raise ValueError(f"variations are nested more than {NESTED_VARIATIONS} deep")
            suspended.append(board)
            board = board.copy()
            board.pop()
        elif word == ")":
            board = suspended.pop() if suspended else board
        else:
            move = resolve(board, word)
            if not is_mistake:
                yield board, move
            board.push(move)
            check_game_length(len(board.move_stack))
    if suspended:
        raise ValueError("a variation is opened with ( and never closed")
    if not board.move_stack:
        raise ValueError("no moves")
