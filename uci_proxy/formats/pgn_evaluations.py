"""Read the engines' scores in a game's comments. Each program has its own point of view."""

import itertools
import re
from typing import NamedTuple

from uci_proxy.formats.pgn_parse import is_comment, plain_san, tokens
from uci_proxy.game.search import encode_score
from uci_proxy.uci.effort import PER_MILLISECOND, effort_at_depth

_ANY = re.compile(rb"wv=|%eval|\{[^{}/]{0,300}+(?<=\d)/\d")
_SCORE = rb"([-+]?(?:M|#-?)\d{1,4}|[-+]?\d{1,5}(?:\.\d+)?)"
_TCEC = re.compile(rb"\bwv=" + _SCORE)
_COMMAND = re.compile(rb"\[%eval\s+" + _SCORE + rb"(?:,(\d{1,3}))?")
_ENGINE = re.compile(
    rb"\{\s*(?:\([^)]*\)\s*)?([-+]?M\d{1,4}|[-+]?\d{1,5}\.\d+)/(\d{1,3})\b"
    rb"(?:\s+(\d{1,6}(?:\.\d+)?)(s\b)?)?"
)
_DEPTH, _NODES = (re.compile(rb"[{,\s]%b=(\d{1,15})" % name) for name in (b"d", b"n"))
_UNSIZED_EFFORT = 1_000_000
"""Lichess, which writes most [%eval] without a depth, gives a position at least this much."""
_WHITES, _MOVERS, _EITHER = range(3)


class MoveScore(NamedTuple):
    ply: int
    score: int
    """For the side that moved."""
    effort: int
    depth: int


def has_scores(movetext: bytes) -> bool:
    return 123 in movetext and bool(_ANY.search(movetext))


def scores_of(movetext: bytes, white_begins: bool, plies: int) -> tuple[list[MoveScore], int]:
    """Of the main line's first moves; and how many were left out, as their sign is not clear."""
    found: dict[int, tuple[int, MoveScore]] = {}
    ply, nesting, reads_all = -1, 0, False
    for token in tokens(movetext):
        if token in (b"(", b")"):
            nesting = max(0, nesting + (1 if token == b"(" else -1))
        elif nesting:
            continue
        elif not is_comment(token):
            if (ply := ply + bool(plain_san(token))) >= plies and not reads_all:
                break
        elif ply >= 0 and ply not in found and (read := _read(token, ply)):
            found[ply] = read
            reads_all |= read[0] == _EITHER
    usual = _point_of_view(
        {ply: own.score for ply, (view, own) in found.items() if view == _EITHER}
    )
    scores, unclear = [], 0
    for view, own in found.values():
        view = usual if view == _EITHER else view
        if own.ply >= plies:
            break
        if own.ply % 2 != white_begins or view == _MOVERS or not own.score:
            scores.append(own)
        elif view == _WHITES:
            scores.append(own._replace(score=-own.score))
        else:
            unclear += 1
    return scores, unclear


def _point_of_view(scores: dict[int, int]) -> int:
    """Arena writes either, by an option. Two engines mostly agree on who stands better."""
    pairs = itertools.pairwise(scores.items())
    products = [a * b for (ply, a), (later, b) in pairs if later == ply + 1]
    if 2 * abs(sum(products)) <= sum(map(abs, products)):
        return _EITHER
    return _WHITES if sum(products) > 0 else _MOVERS


def _read(comment: bytes, ply: int) -> tuple[int, MoveScore] | None:
    """With whose score it is. None for a move that no search stands behind."""
    effort = 0
    if found := _ENGINE.match(comment):
        # Cute Chess and fastchess give the time a unit, and we give the nodes.
        view = _MOVERS if found[4] or _NODES.search(comment) else _EITHER
        score, depth = _centipawns(found[1]), int(found[2])
        effort = effort_at_depth(depth) if depth else 0
        if by_time := round(1000 * PER_MILLISECOND * float(found[3] or 0)):
            effort = min(effort, by_time)
    elif found := _TCEC.search(comment):
        view, score, depth = _WHITES, _centipawns(found[1]), _number(_DEPTH, comment)
        effort = effort_at_depth(depth) if depth > 1 else 0
    elif found := _COMMAND.search(comment):
        view, depth = _WHITES, int(found[2] or 0)
        # ChessBase writes whole centipawns, always with a depth.
        is_whole = found[2] and found[1].lstrip(b"+-").isdigit()
        score = encode_score(int(found[1]), None) or 0 if is_whole else _centipawns(found[1])
        effort = effort_at_depth(depth) if depth else 0 if found[2] else _UNSIZED_EFFORT
    if not effort:
        return None
    return view, MoveScore(ply, score, _number(_NODES, comment) or effort, depth)


def _number(field: re.Pattern[bytes], comment: bytes) -> int:
    return int(found[1]) if (found := field.search(comment)) else 0


def _centipawns(text: bytes) -> int:
    if b"M" not in text and b"#" not in text:
        return encode_score(round(100 * float(text)), None) or 0
    moves = max(1, int(text.strip(b"+-M#")))
    return encode_score(None, -moves if b"-" in text else moves) or 0
