"""Read one game's tags, main line and result. A game that cannot be trusted raises ValueError."""

import re

from uci_proxy.formats.pgn_split import RESULT, TAG, RawGame
from uci_proxy.game.result import Result
from uci_proxy.game.written import WrittenGame
from uci_proxy.text import decode

_COMMENT = re.compile(rb"\{[^}]*\}|;[^\r\n]*|(?<![^\r\n])%[^\r\n]*")
_RESULT = re.compile(rb"(?<![\w/.-])" + RESULT + rb"(?![\w/-])")
_REMARK = re.compile(rb"\{([^{}]*)\}\s*(?:" + RESULT + rb")?\s*\Z")
_BRACKET = re.compile(rb"([()])")
_NOT_A_MOVE = re.compile(
    r"\$\d+|\be\.p\.|(?<![\w-])\d+\s*\.+|\.{2,}|[…+#!?]|(?<!\S)[^\w\s]{1,3}(?!\S)"
)
_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞", "KQRBNKQRBN", "♙♟")
_STANDARD = re.compile(r"|standard|normal|chess|classical|from position|.*960|fischer.*", re.I)


def parse_game(raw: RawGame) -> WrittenGame:
    tags = parse_tags(raw.tags)
    if not _STANDARD.fullmatch(tags.get("variant", "")):
        raise ValueError(f"another variant: {tags['variant']}")
    text = _without_variations(_without_comments(raw.movetext))
    ending = _RESULT.search(text)
    remark = _REMARK.search(raw.movetext[-300:])
    return WrittenGame(
        tags,
        _sans(text[: ending.start()] if ending else text),
        _agreed_result(tags.get("result", "").encode(), ending[0] if ending else b""),
        " ".join(decode(remark[1]).split()) if remark else "",
    )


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
    text = _COMMENT.sub(b" ", movetext)
    if b"{" in text:
        raise ValueError("a comment is opened with { and never closed")
    return text


def _without_variations(text: bytes) -> bytes:
    if b"(" not in text:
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


def _sans(text: bytes) -> tuple[str, ...]:
    plain = decode(text).replace("--", "Z0").translate(_FIGURINES)
    return tuple(_NOT_A_MOVE.sub(" ", plain).split())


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
