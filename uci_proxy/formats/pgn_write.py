"""Write games as PGN that other programs read."""

import re
import textwrap
from collections.abc import Mapping, Sequence

import chess

from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord, Note

_CONTROLS = re.compile(r"[\0-\x1f\x7f\x85\u2028\u2029]")


def pgn_text(tags: Mapping[str, str], line: Line, comments: Sequence[str] = ()) -> str:
    """`tags` must hold the Result. `comments` go behind the move of the same index."""
    board, words = line.board(0), []
    for ply, text in enumerate(line.moves):
        # The NUL keeps a number and its move on one line.
        number = f"{board.fullmove_number}.\0" if board.turn == chess.WHITE else ""
        if not ply and not number:
            number = f"{board.fullmove_number}...\0"
        words.append(number + board.san_and_push(chess.Move.from_uci(text)))
        if ply < len(comments) and comments[ply]:
            words.append("{" + re.sub("[{}\\[]", "", _CONTROLS.sub(" ", comments[ply])) + "}")
    movetext = textwrap.fill(" ".join([*words, tags["Result"]]), 79, break_on_hyphens=False)
    header = "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())
    return f"{header}\n{movetext.replace(chr(0), ' ')}\n\n"


def _escaped(value: str) -> str:
    return _CONTROLS.sub(" ", value).replace("\\", "\\\\").replace('"', '\\"')


def record_text(record: GameRecord) -> str:
    names = {record.color: record.player or record.engine, not record.color: record.opponent_name}
    result, source, reason, _, standing = record.verdict
    tags = {
        "Event": record.event or "?",
        "Site": "?",
        "Date": f"{record.when:%Y.%m.%d}",
        "Round": "?",
        "White": names[chess.WHITE] or "?",
        "Black": names[chess.BLACK] or "?",
        "Result": result,
        "ResultSource": source,
    }
    tags |= {"Standing": standing} if standing else {}
    tags |= {"TimeControl": record.time_control} if record.time_control else {}
    tags |= {"BookPlies": str(record.imposed_plies)} if record.imposed_plies else {}
    tags |= {"Termination": reason} if reason else {}
    tags |= {"Variant": "Chess960"} if record.line.chess960 else {}
    tags |= {"SetUp": "1", "FEN": record.line.fen} if record.line.fen else {}
    notes = (record.notes.get(ply, Note()) for ply in range(len(record.line.moves)))
    return pgn_text(tags, record.line, list(map(note_comment, notes)))


def note_comment(note: Note) -> str:
    """In Cute Chess's style, from the mover's side."""
    if note.book:
        return "book"
    if note.mate is not None:
        return f"{'+' if note.mate > 0 else '-'}M{abs(note.mate)}/{note.depth or 0}"
    return "" if note.cp is None else f"{note.cp / 100:+.2f}/{note.depth or 0}"
