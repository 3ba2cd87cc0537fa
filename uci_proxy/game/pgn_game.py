"""A game as a PGN file gives it: read, but with its moves not yet checked."""

import contextlib
import hashlib
import re
from datetime import UTC, datetime
from typing import NamedTuple

import chess

from uci_proxy.game.keys import legal_move, start_board
from uci_proxy.game.line import Line
from uci_proxy.game.result import Result
from uci_proxy.limits import check_game_length

_FORFEIT = re.compile(
    r"time forfeit|on time|timeout|forfeit|abandon|disconnect|stall|illegal|rules infraction"
    r"|crash|exited unexpectedly|false .*claim",
    re.IGNORECASE,
)
IDENTIFYING_TAGS = (
    *("event", "site", "date", "round", "white", "black", "fen"),
    *("gamestarttime", "starttime", "utctime", "time"),
)


class PgnGame(NamedTuple):
    tags: dict[str, str]
    """Names are in lower case."""
    sans: tuple[str, ...]
    """With English piece letters, and without check marks or annotations."""
    result: Result
    remark: str = ""
    """The comment after the last move, where hosts say why the game ended."""

    @property
    def chess960(self) -> bool:
        return names_chess960(self.tags.get("variant", ""))

    def name(self, color: chess.Color) -> str:
        return self.tags.get(chess.COLOR_NAMES[color], "")

    def number(self, tag: str) -> int | None:
        text = self.tags.get(tag, "")
        return int(text) if text.isdecimal() and len(text) < 10 else None

    def rating(self, color: chess.Color) -> int | None:
        return self.number(f"{chess.COLOR_NAMES[color]}elo")

    def side_of(self, player: str) -> list[chess.Color]:
        return [color for color in chess.COLORS if same_name(self.name(color), player)]

    @property
    def started(self) -> float | None:
        """Noon of its date, in seconds since the epoch, if it has a whole date."""
        numbers = re.findall(r"\d+", self.tags.get("date") or self.tags.get("utcdate", ""))
        try:
            year, month, day = map(int, numbers)
            return datetime(year, month, day, 12, tzinfo=UTC).timestamp()
        except (ValueError, OverflowError):
            return None

    @property
    def forfeit(self) -> bool:
        return bool(_FORFEIT.search(self.tags.get("termination") or self.remark))

    @property
    def reason(self) -> str:
        return self.tags.get("termination") or (self.remark if self.forfeit else "")

    def fingerprint(self) -> str:
        """The same for every copy of this game, however it is laid out or annotated."""
        tags = [self.tags.get(name, "").strip("?.") for name in IDENTIFYING_TAGS]
        identity = "\n".join([*tags, " ".join(self.sans), self.result])
        return hashlib.blake2b(identity.encode(), digest_size=12).hexdigest()

    def line(self, plies: int | None = None) -> Line:
        """The checked moves. Raises ValueError with the move that is wrong."""
        board = start_board(self.tags.get("fen") or None, self.chess960)
        fen = board.fen()
        check_game_length(len(self.sans[:plies]))
        for san in self.sans[:plies]:
            board.push(resolve(board, san))
        moves = tuple(move.uci() for move in board.move_stack)
        return Line(None if fen == chess.STARTING_FEN else fen, moves, self.chess960)

    def played_line(self) -> Line:
        """Some hosts write down the illegal move that ended a game. It was never played."""
        try:
            return self.line()
        except ValueError:
            if self.result is Result.UNKNOWN:
                raise
            return self.line(-1)


def resolve(board: chess.Board, san: str) -> chess.Move:
    if san[:1] == "b" and len(readings := _pawn_or_bishop(board, san)) == 1:
        return readings[0]
    try:
        move = board.parse_san(san)
        problem = "null move"
    except chess.AmbiguousMoveError:
        move, problem = chess.Move.null(), "ambiguous move"
    except chess.IllegalMoveError:
        move, problem = chess.Move.null(), "illegal move"
    except ValueError:
        move, problem = chess.Move.null(), "unreadable move"
    if not move:
        dots = "." if board.turn == chess.WHITE else "..."
        raise ValueError(f"{problem} {board.fullmove_number}{dots}{san[:20]}")
    return move


def _pawn_or_bishop(board: chess.Board, san: str) -> list[chess.Move]:
    """In moves typed in lower case, b is the bishop wherever no pawn move fits."""
    for reading in (san, f"B{san[1:]}"):
        with contextlib.suppress(ValueError):
            return [board.parse_san(reading)]
    return []


def names_chess960(variant: str) -> bool:
    return bool(re.search("960|fischer", variant, re.IGNORECASE))


def same_name(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()


def typed_position(fen: str | None, moves: str) -> chess.Board:
    """From moves as people type them: UCI or SAN, with or without numbers. Raises ValueError."""
    board = start_board(fen)
    board.chess960 = board.has_chess960_castling_rights()
    for text in re.sub(r"\d+\.+|[,!?]", " ", moves).split():
        board.push(legal_move(board, text.lower()) or resolve(board, text))
    return board
