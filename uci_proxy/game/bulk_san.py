"""Resolve the SAN of thousands of games at once, one ply at a time, on arrays of bitboards.

It is some fifty times faster than a board per game. It only has to be right when it accepts a
move: a game that it cannot follow is handed back, and python-chess has the last word.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SQUARE = np.array(chess.BB_SQUARES, np.uint64)
_BETWEEN = np.array([chess.between(a, b) for a in chess.SQUARES for b in chess.SQUARES], np.uint64)
_STRAIGHT = [chess.BB_RANK_ATTACKS[s][0] | chess.BB_FILE_ATTACKS[s][0] for s in chess.SQUARES]
_DIAGONAL = [chess.BB_DIAG_ATTACKS[s][0] for s in chess.SQUARES]
_REACH = {
    chess.KNIGHT: chess.BB_KNIGHT_ATTACKS,
    chess.BISHOP: _DIAGONAL,
    chess.ROOK: _STRAIGHT,
    chess.QUEEN: [
        straight | diagonal for straight, diagonal in zip(_STRAIGHT, _DIAGONAL, strict=True)
    ],
    chess.KING: chess.BB_KING_ATTACKS,
}
_REACHES = {piece: np.array(reach, np.uint64) for piece, reach in _REACH.items()}
_PAWN_ATTACKS = np.array(chess.BB_PAWN_ATTACKS, np.uint64)
_QUIET, _PUSH, _TAKE, _CASTLE = range(4)


@lru_cache(maxsize=1 << 15)
def _meaning(san: str, color: chess.Color) -> tuple[int, int, int, int, int]:
    """The piece, its target, where it may come from, its promotion, and the kind of move."""
    home = 0 if color == chess.WHITE else 56
    if san in ("O-O", "O-O-O"):
        return chess.KING, home + (7 if san == "O-O" else 0), 1 << home + 4, 0, _CASTLE
    found = chess.SAN_REGEX.match(san)
    if not found:
        return 0, 0, 0, 0, _QUIET
    letter, file, rank, square, promoted = found.groups()
    target = chess.parse_square(square)
    origins = chess.BB_FILES[ord(file) - 97] if file else chess.BB_ALL
    origins &= chess.BB_RANKS[int(rank) - 1] if rank else chess.BB_ALL
    promotion = chess.PIECE_SYMBOLS.index(promoted[-1].lower()) if promoted else 0
    if letter:
        piece = chess.PIECE_SYMBOLS.index(letter.lower())
        return piece, target, 0 if promotion else origins & _REACH[piece][target], 0, _QUIET
    progress = chess.square_rank(target ^ home)
    if (
        rank
        or progress < 2
        or (progress == 7) != (0 < promotion < chess.KING)
        or promotion == chess.KING
    ):
        return 0, 0, 0, 0, _QUIET
    if file and file != square[0]:
        return (
            chess.PAWN,
            target,
            origins & chess.BB_PAWN_ATTACKS[not color][target],
            promotion,
            _TAKE,
        )
    back = -8 if color == chess.WHITE else 8
    origins = 1 << target + back | (1 << target + 2 * back if progress == 3 else 0)
    return chess.PAWN, target, origins, promotion, _PUSH


def _lowest(bits: Array) -> Array:
    """The index of the lowest bit; 64 where there is none."""
    return np.asarray(np.bitwise_count(~bits & (bits - 1)), np.intp)


class _Boards:
    def __init__(self, count: int) -> None:
        start = chess.Board()
        kinds = (
            0,
            start.pawns,
            start.knights,
            start.bishops,
            start.rooks,
            start.queens,
            start.kings,
        )
        self.pieces = np.repeat(np.array(kinds, np.uint64)[:, None], count, axis=1)
        self.own = np.full(count, start.occupied_co[chess.WHITE], np.uint64)
        self.other = np.full(count, start.occupied_co[chess.BLACK], np.uint64)
        self.unmoved = self.own | self.other
        self.en_passant = np.zeros(count, np.uint64)
        self.turn = chess.WHITE

    def attacked(self, games: Array, square: Array, occupied: Array, enemies: Array) -> Array:
        _, pawns, knights, bishops, rooks, queens, kings = self.pieces[:, games]
        leapers = (
            _PAWN_ATTACKS[int(self.turn)][square] & pawns
            | _REACHES[chess.KNIGHT][square] & knights
            | _REACHES[chess.KING][square] & kings
        )
        hit: Array = leapers & enemies != 0
        sliders = enemies & (
            _REACHES[chess.ROOK][square] & (rooks | queens)
            | _REACHES[chess.BISHOP][square] & (bishops | queens)
        )
        while (left := np.flatnonzero(sliders)).size:
            between = _BETWEEN[64 * square[left] + _lowest(sliders[left])]
            hit[left] |= between & occupied[left] == 0
            sliders[left] &= sliders[left] - 1
        return hit

    def _taken(self, games: Array, goal: Array, kind: Array) -> Array:
        passing = (kind == _TAKE) & (goal == self.en_passant[games])
        return np.where(passing, goal >> 8 if self.turn == chess.WHITE else goal << 8, goal)

    def is_legal(self, games: Array, origin: Array, target: Array, kind: Array) -> Array:
        own, other = self.own[games], self.other[games]
        start, goal = _SQUARE[origin], _SQUARE[target]
        taken, castles = self._taken(games, goal, kind), kind == _CASTLE
        legal: Array = _BETWEEN[64 * origin + target] & (own | other) == 0
        legal &= np.where(castles, ~self.unmoved[games] & (start | goal), goal & own) == 0
        legal &= (kind != (np.where(taken & other != 0, _PUSH, _TAKE))) | castles
        king = _lowest(self.pieces[chess.KING, games] & own)
        king = np.where((king == origin) & ~castles, target, king)
        enemies = other & ~taken
        legal &= ~self.attacked(games, king, own & ~start | goal | enemies, enemies)
        at = np.flatnonzero(castles)
        for steps in (1, 2):
            crossed = origin[at] + steps * np.sign(target[at] - origin[at])
            legal[at] &= ~self.attacked(games[at], crossed, (own | other)[at], other[at])
        return legal

    def push(self, games: Array, origin: Array, target: Array, becomes: Array, kind: Array) -> None:
        start, goal = _SQUARE[origin], _SQUARE[target]
        gone = start | self._taken(games, goal, kind) | goal
        self.pieces[:, games] &= ~gone
        self.unmoved[games] &= ~gone
        self.other[games] &= ~gone
        self.own[games] &= ~gone
        at = np.flatnonzero(kind == _CASTLE)
        step = np.sign(target[at] - origin[at])
        goal[at], rook = _SQUARE[origin[at] + 2 * step], _SQUARE[origin[at] + step]
        self.pieces[becomes, games] |= goal
        self.pieces[chess.ROOK, games[at]] |= rook
        self.own[games] |= goal
        self.own[games[at]] |= rook
        leaped = (kind == _PUSH) & (abs(target - origin) == 16)
        self.en_passant[games] = np.where(leaped, _SQUARE[(origin + target) // 2], 0)
        self.own, self.other, self.turn = self.other, self.own, not self.turn


def resolve_all(words: Array, sans: Sequence[str]) -> tuple[Array, Array]:
    """Games from the usual start, as rows of indexes into `sans` padded with 0.

    Returns their packed moves, and for each game whether all of it could be followed.
    """
    meanings = {
        color: np.array([_meaning(san, color) for san in sans], np.uint64).T
        for color in chess.COLORS
    }
    boards = _Boards(len(words))
    moves, followed = np.zeros(words.shape, np.uint16), np.ones(len(words), bool)
    for ply in range(words.shape[1]):
        games = np.flatnonzero((words[:, ply] != 0) & followed)
        meaning = meanings[boards.turn][:, words[games, ply]]
        piece, target, _, promotion, kind = meaning.astype(np.intp)
        untried = meaning[2] & boards.pieces[piece, games] & boards.own[games]
        origin, choices = np.zeros((2, len(games)), np.intp)
        while (left := np.flatnonzero(untried)).size:
            square = _lowest(untried[left])
            legal = boards.is_legal(games[left], square, target[left], kind[left])
            origin[left[legal]] = square[legal]
            choices[left] += legal
            untried[left] &= untried[left] - 1
        moves[games, ply] = target | origin << 6 | np.maximum(promotion - 1, 0) << 12
        good = followed[games] = choices == 1
        becomes = np.where(promotion, promotion, piece)
        boards.push(games[good], origin[good], target[good], becomes[good], kind[good])
    return moves, followed
