"""Cut PGN into games without reading their moves.

A run of tags starts a game wherever it stands. Blank lines mean nothing, and neither an
unclosed comment nor a missing result can swallow the next game.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

RESULT = (
    rb"(?:1 ?- ?0|0 ?- ?1|1/2(?: ?- ?1/2)?|(?:\xc2?\xbd)(?: ?- ?\xc2?\xbd)?|0\.5 ?- ?0\.5"
    rb"|1:0|0:1|1(?:\x96|\xe2\x80\x93)0|0(?:\x96|\xe2\x80\x93)1|\*)"
)
TAG = re.compile(rb'\[[ \t]*([A-Za-z]\w*)[ \t]*"([^\r\n]{0,2000}?)"[ \t]*\]')
_UNCLOSED = re.compile(rb"[^\r\n\]]{0,1000}")
_PLAIN_TAG = rb'\[\w++ "[^"\r\n]*+"\]'
_BROKEN_TAG = rb"\[[A-Za-z]\w*[ \t][^\r\n]*"
_TAG_RUN = re.compile(rb"(?:(?:%b|%b|%b)\s*+)++" % (_PLAIN_TAG, TAG.pattern, _BROKEN_TAG))
_FIRST_TAG = re.compile(rb'\[[ \t]*[A-Za-z]\w*[ \t]*"')
_ENDS_GAME = re.compile(RESULT + rb"[ \t]*(?:\xef\xbb\xbf)?\Z")
_UNTAGGED = re.compile(
    rb"(?:\A|[\r\n]|\xef\xbb\xbf)[ \t]*(1[ \t]*\.\s*(?:[a-h][1-8]|[NnS][a-h][13])[^\r\n]*)"
)
_GOES_ON = re.compile(rb"\s2[ \t]*\.|\s" + RESULT)
_NEXT_GAME = rb"\s+(?:\{[^{}]*\}\s*)*(?:1[ \t]*\.|(?:1\s+)?(?:[a-h][34]|N[a-h]3)\s)"
_AFTER_RESULT = re.compile(rb"\{[^}]*+(?:\}|\Z)|\s" + RESULT + rb"(?=" + _NEXT_GAME + rb")")
_RESULT_DASH = re.compile(rb"- ?[01](?![\d.])")


class RawGame(NamedTuple):
    start: int
    end: int
    tags: bytes
    movetext: bytes


def split_games(data: bytes) -> Iterator[RawGame]:
    """The games in `data`, with their offsets. The last one may be cut short."""
    start = moves_start = 0
    for run_start, run_end in _tag_runs(data):
        yield from _games_between(data, start, moves_start, run_start)
        start, moves_start = run_start, run_end
    yield from _games_between(data, start, moves_start, len(data))


def _tag_runs(data: bytes) -> Iterator[tuple[int, int]]:
    position = 0
    while found := _FIRST_TAG.search(data, position):
        start = found.start()
        may_begin = data[start - 1] == 10 or _may_begin_game(data, start)
        if may_begin and (run := _TAG_RUN.match(data, start)):
            yield start, run.end()
            position = run.end()
        else:
            # If this tag never closed, neither does any other within its reach.
            unclosed = _UNCLOSED.match(data, found.end()) if may_begin else None
            position = (unclosed or found).end()


def _may_begin_game(data: bytes, start: int) -> bool:
    """At the start of a line, or right behind a result; elsewhere it is text in a comment."""
    before = data[max(0, start - 24) : start].rstrip(b" \t").removesuffix(b"\xef\xbb\xbf")
    return not before or before[-1] in b"\r\n\x1a" or bool(_ENDS_GAME.search(before))


def _games_between(data: bytes, start: int, moves_start: int, end: int) -> Iterator[RawGame]:
    """Usually one game; none for a title, and several where games have no tags."""
    if start == moves_start:
        first = _UNTAGGED.search(data, start, end)
        if not first or not _GOES_ON.search(data, first.start(1), end):
            return
        start = moves_start = first.start(1)
    # The full search is slow, and pointless where only the last few bytes could hold a result.
    body = data[moves_start:end].rstrip()[:-7]
    may_hold_more = (
        _RESULT_DASH.search(body)
        or b"*" in body
        or b"\xbd" in body
        or (b"/" in body and b" 1/2" in body)
    )
    for found in _AFTER_RESULT.finditer(data, moves_start, end) if may_hold_more else ():
        if not found[0].startswith(b"{"):
            cut = found.end()
            yield RawGame(start, cut, data[start:moves_start], data[moves_start:cut])
            start = moves_start = cut
    yield RawGame(start, end, data[start:moves_start], data[moves_start:end])


def count_lines(data: bytes, start: int, end: int) -> int:
    return data.count(b"\n", start, end) or data.count(b"\r", start, end)
