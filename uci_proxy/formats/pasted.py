"""A position from whatever people paste: a FEN, moves, a game, or a host's `position` line."""

import re

from uci_proxy.formats.pgn_parse import main_line, parse_game, sans_of
from uci_proxy.formats.pgn_split import split_games
from uci_proxy.game.line import Line
from uci_proxy.game.pgn_game import typed_position

_FEN = re.compile(r"(?:\w+/){7}\w+(?:\s+[wb]\b(?:\s+\S+\s+(?:-|[a-h][36])(?:\s+\d+\s+\d+)?)?)?")
_HOST_WORDS = re.compile(r"\b(?:position|startpos|fen|moves)\b:?", re.IGNORECASE)


def pasted_line(text: str, current: Line) -> Line:
    """Moves go on from `current`, unless they say that they begin a game, or fit only there.

    Raises ValueError.
    """
    begins_game = bool(re.match(r"\s*(?:1\s*\.(?!\s*\.)|(?:position\s+)?startpos)", text))
    if text.lstrip().startswith("["):
        for game in split_games(text.strip().encode()):
            return parse_game(game).line()
    text = _HOST_WORDS.sub(" ", text)
    if fen := _FEN.search(text):
        moves = "" if ";" in text else text[fen.end() :]
        return _played(Line(" ".join(fen[0].split())), _moves(moves))
    if text.count("/") > 2:
        raise ValueError("a FEN has eight rows, divided by /")
    words = _moves(text)
    first, second = (Line(), current) if begins_game else (current, Line())
    try:
        return _played(first, words)
    except ValueError as error:
        try:
            return _played(second, words)
        except ValueError:
            raise error from None


def _moves(text: str) -> tuple[str, ...]:
    return sans_of(main_line(text.replace(",", " ").encode(), "")[0])


def _played(start: Line, words: tuple[str, ...]) -> Line:
    return Line.of(typed_position(start.fen, " ".join([*start.moves, *words])))
