"""Read PGN with variations as lines to play. Results play no part."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import chess

from uci_proxy.book.storage.imports import BorrowedRow, weighted
from uci_proxy.formats.pgn_openings import Selection
from uci_proxy.formats.pgn_parse import (
    check_comments,
    is_comment,
    parse_tags,
    plain_san,
    rule_tags,
    tokens,
)
from uci_proxy.formats.pgn_split import RawGame
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.pgn_game import PgnGame, resolve
from uci_proxy.game.result import Result
from uci_proxy.limits import NESTED_VARIATIONS, check_game_length
from uci_proxy.text import decode

_SIGNS = {b"$1": b"!", b"$2": b"?", b"$3": b"!!", b"$4": b"??"}
_SIGN = re.compile(rb"[!?]+(?=[+#]*$)|\$\d+$")
_COMMAND = re.compile(r"\[%[^\]]*\]")
_NULL_MOVES = ("Z0", "0000", "null")


@dataclass
class AuthoredMove:
    position: int
    move: str
    color: chess.Color
    ply: int
    sign: bytes = b""
    note: str = ""

    @property
    def is_mistake(self) -> bool:
        return self.sign in (b"?", b"??")

    @property
    def is_favoured(self) -> bool:
        return self.sign in (b"!", b"!!")


def repertoire_moves(raw: RawGame, selection: Selection) -> list[BorrowedRow] | None:
    """None for a game that is filtered out. The answers to a mistake stay. Raises ValueError."""
    sides = selection.sides(parse_tags(raw.tags))
    if not sides:
        return None
    if not (moves := authored_moves(raw)):
        raise ValueError("no moves")
    return [
        weighted(own.position, own.move, 1.0)
        for own in moves
        if own.color in sides and own.ply < selection.depth and not own.is_mistake
    ]


def authored_moves(raw: RawGame) -> list[AuthoredMove]:
    """Of every variation. Raises ValueError."""
    check_comments(raw.movetext)
    board = PgnGame(rule_tags(raw.tags)[1], (), Result.UNKNOWN).line().board()
    words, found = tokens(raw.movetext), list[AuthoredMove]()
    suspended: list[tuple[chess.Board, AuthoredMove | None]] = []
    last: AuthoredMove | None = None
    for word in words:
        if is_comment(word):
            if last and word[:1] != b"%":
                text = _COMMAND.sub("", decode(word[1:].removesuffix(b"}")))
                last.note = " ".join([*last.note.split(), *text.split()])
        elif word == b"(":
            if not board.move_stack:
                raise ValueError("a variation comes before any move")
            if len(suspended) == NESTED_VARIATIONS:
                raise ValueError(f"variations are nested more than {NESTED_VARIATIONS} deep")
            suspended.append((board, last))
            board, last = board.copy(), None
            board.pop()
        elif word == b")" or (san := plain_san(word)) in _NULL_MOVES:
            # What follows a null move shows a threat, and is nothing to play.
            if word != b")" and not _skip_line(words):
                break
            board, last = suspended.pop() if suspended else (board, last)
        else:
            if san:
                move = resolve(board, san)
                place = position_key(board), move_key(board, move), board.turn
                found.append(last := AuthoredMove(*place, len(board.move_stack)))
                board.push(move)
                check_game_length(len(board.move_stack))
            if last and (sign := _SIGN.search(word)):
                last.sign = _SIGNS.get(sign[0], last.sign) if b"$" in sign[0] else sign[0]
    if suspended:
        raise ValueError("a variation is opened with ( and never closed")
    return found


def _skip_line(words: Iterator[bytes]) -> bool:
    """False if no bracket ends it."""
    return -1 in itertools.accumulate((word == b"(") - (word == b")") for word in words)
