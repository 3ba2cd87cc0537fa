"""Read one game's tags, main line and result. A game that cannot be trusted raises ValueError."""

import re
from functools import lru_cache

from uci_proxy.formats.pgn_split import RESULT, TAG, RawGame
from uci_proxy.game.pgn_game import PgnGame, names_chess960
from uci_proxy.game.result import Result
from uci_proxy.text import decode

# A { inside a comment means that the one before was never closed, and moves were swallowed.
_COMMENT = re.compile(rb"\{[^{}]*\}|;[^\r\n]*|(?<![^\r\n])%[^\r\n]*")
_RESULT = re.compile(rb"(?<![\w/.-])" + RESULT + rb"(?![\w/-])")
_REMARK = re.compile(rb"\{([^{}]*)\}\s*(?:" + RESULT + rb")?\s*\Z")
_NO_BREAK_SPACE = re.compile(rb"(?:\xc2|(?<![\x80-\xff]))\xa0")
_IMPOSED = re.compile(rb"(?:[\s\d.]*+[A-Za-z][^\s{]*+\s*+\{book\})++")
"""Match runners mark the moves of their opening suite so."""
_BRACKET = re.compile(rb"([()])")
_NUMBER = re.compile(rb"^\d+\.+|\$\d+")
_ORNAMENT = re.compile(r"^[\d.…]*[.…]|e\.?p\.?$|[^\w=-]")
_SYMBOL = re.compile(r"[\W_]*|\d+|N")
"""Marks such as +- or N for a novelty, and move numbers that lack their dot."""
_LETTERS = str.maketrans("♔♕♖♗♘♚♛♜♝♞:\u00d7SLTDnrqk", "KQRBNKQRBNxxNBRQNRQK", "♙♟")
"""Figurines, German letters and lower case. Other languages' letters clash with English ones."""
_RULE_TAG = re.compile(rb'\[[ \t]*(result|fen|variant)[ \t]*"([^"\r\n]*)"', re.IGNORECASE)
_RESULTS = {result.value: result for result in Result}
_PLAYABLE = re.compile(r"|standard|normal|chess|classical|from position|.*960|fischer.*", re.I)


def parse_game(raw: RawGame) -> PgnGame:
    text, result = main_line(raw.movetext, rule_tags(raw.tags)[0])
    remark = _REMARK.search(raw.movetext[-300:])
    reason = " ".join(decode(remark[1]).split()) if remark else ""
    tags = parse_tags(raw.tags)
    if imposed := _IMPOSED.match(raw.movetext):
        tags.setdefault("bookplies", str(imposed[0].count(b"{")))
    return PgnGame(tags, sans_of(text), result, reason)


def rule_tags(raw: bytes) -> tuple[str, dict[str, str]]:
    """The Result tag; and the start and variant tags, unless they are the usual ones."""
    return _rule_tags(tuple(_RULE_TAG.findall(raw)))


@lru_cache(maxsize=256)
def _rule_tags(found: tuple[tuple[bytes, bytes], ...]) -> tuple[str, dict[str, str]]:
    tags = {name.decode().lower(): decode(value.strip()) for name, value in found}
    if "variant" in tags:
        if not _PLAYABLE.fullmatch(tags["variant"]):
            raise ValueError(f"another variant: {tags['variant']}")
        if not names_chess960(tags["variant"]):
            del tags["variant"]
    return tags.pop("result", ""), tags


def main_line(movetext: bytes, result_tag: str) -> tuple[bytes, Result]:
    """The moves without comments, variations or the result; and the result."""
    text = _without_variations(_without_comments(movetext)).rstrip()
    cut = len(text) - len(result_tag)
    # Nearly always the moves end in the tag's own text, and searching them is slow.
    if result_tag in _RESULTS and text[cut - 1 :].lstrip() == result_tag.encode():
        return text[:cut], _RESULTS[result_tag]
    ending = _RESULT.search(text)
    if not ending:
        return text, _agreed_result(result_tag.encode(), b"")
    return text[: ending.start()], _agreed_result(result_tag.encode(), ending[0])


def move_tree(movetext: bytes) -> list[tuple[str, bool]]:
    """Every move and bracket, each with whether it is marked as a mistake."""
    text = _RESULT.split(_without_comments(movetext))[0]
    words = _BRACKET.sub(rb" \1 ", re.sub(rb"\s*\$[24]\b", b"?", text)).split()
    sans = [word.decode() if word in (b"(", b")") else plain_san(word) for word in words]
    mistakes = [word.endswith(b"?") and not word.endswith(b"!?") for word in words]
    return [entry for entry in zip(sans, mistakes, strict=True) if entry[0]]


def is_whole(raw: RawGame) -> bool:
    """Whether a file's last game has been written up to its result."""
    try:
        text = _without_comments(raw.movetext)
    except ValueError:
        return False
    # A half-written tag may hold a result too.
    ending = None if b"[" in text else _RESULT.search(text)
    return bool(ending and (ending.end() < len(text) or ending[0] != b"1/2"))


def parse_tags(raw: bytes) -> dict[str, str]:
    return {
        name.decode().lower(): decode(value).replace('\\"', '"').replace("\\\\", "\\").strip()
        for name, value in TAG.findall(raw)
    }


def _without_comments(movetext: bytes) -> bytes:
    if 0xA0 in movetext:
        movetext = _NO_BREAK_SPACE.sub(b" ", movetext)
    if 123 not in movetext and 59 not in movetext and 37 not in movetext:  # { ; %
        return movetext
    text = _COMMENT.sub(b" ", movetext)
    if b"{" in text:
        raise ValueError("a comment is opened with { and never closed")
    return text


def _without_variations(text: bytes) -> bytes:
    if 40 not in text:  # (
        return text
    depth, kept = 0, []
    for piece in _BRACKET.split(text):
        if piece == b"(":
            depth += 1
        elif piece == b")":
            depth = max(0, depth - 1)
        elif not depth:
            kept.append(piece)
    if depth:
        raise ValueError("a variation is opened with ( and never closed")
    return b" ".join(kept)


def sans_of(text: bytes) -> tuple[str, ...]:
    return tuple(filter(None, map(plain_san, text.split())))


@lru_cache(maxsize=1 << 16)
def plain_san(word: bytes) -> str:
    """A word of the movetext as plain SAN, or empty if it is no move."""
    word = _NUMBER.sub(b"", word)
    if word == b"--":
        return "Z0"
    text = _ORNAMENT.sub("", decode(word).translate(_LETTERS).replace("\u2013", "-"))
    if re.fullmatch(r"[0Oo](-?[0Oo]){1,2}", text):
        return "-".join("O" * len(text.replace("-", "")))
    return "" if _SYMBOL.fullmatch(text) else text.rstrip("=-")


def _result(text: bytes) -> Result:
    if not re.fullmatch(RESULT, text) or text == b"*":
        return Result.UNKNOWN
    if text[-1:] in b"01":
        return Result.WHITE_WINS if text.startswith(b"1") else Result.BLACK_WINS
    return Result.DRAW


def _agreed_result(tag: bytes, ending: bytes) -> Result:
    results = {_result(tag), _result(ending)} - {Result.UNKNOWN}
    if len(results) > 1:
        raise ValueError(
            f"the Result tag says {_result(tag)} but the moves end in {_result(ending)}"
        )
    return results.pop() if results else Result.UNKNOWN
