"""Tell which recorded game a host's PGN game is, and what it changes.

The two agree up to the last time the host asked us to move. After that the PGN holds at most
two more moves: ours, unless it came too late, and a reply that few hosts ever send us.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import chess

from uci_proxy import PROXY_NAME
from uci_proxy.game.keys import position_key
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result, Source, Verdict
from uci_proxy.game.written import WrittenGame, same_name

_UNSEEN_PLIES = (0, 1, 2)
_HINT_PLIES = 8
_INNER_TARGET = re.compile(r"([a-h][2-7])$")


def _hint(moves: Sequence[str]) -> str:
    """The last target squares, which SAN and UCI spell alike, except for castling.

    It finds candidates without a board, so other engines' games cost almost nothing.
    """
    targets = (_INNER_TARGET.search(move) for move in moves[-_HINT_PLIES:])
    return "".join(target[1] if target else "-" for target in targets)


def record_hint(record: GameRecord) -> str:
    return _hint(record.line.moves[: record.last_asked])


def written_hints(game: WrittenGame) -> list[str]:
    return [_hint(game.sans[: max(0, len(game.sans) - unseen)]) for unseen in _UNSEEN_PLIES]


def _offset(record: GameRecord, line: Line) -> int | None:
    """How many more moves `line` has at its start than the record, if it is the same game."""
    # A move after ours may be a guess: Cute Chess can drop the `go ponder` that would say so.
    ours = record.line.moves[: record.last_asked + 1]
    for unseen in _UNSEEN_PLIES:
        asked = len(line.moves) - unseen
        offset = asked - record.last_asked
        if asked < 0 or line.turn_at(asked) != record.color:
            continue
        our_start, their_start = max(0, -offset), max(0, offset)
        if any(a != b for a, b in zip(ours[our_start:], line.moves[their_start:], strict=False)):
            continue
        if position_key(record.line.board(our_start)) == position_key(line.board(their_start)):
            return offset
    return None


def _names_fit(record: GameRecord, game: WrittenGame, color: chess.Color, player: str) -> bool:
    """Whether a name says that the record's player had `color` in this game."""
    return (
        PROXY_NAME in game.tags.get(f"engine{chess.COLOR_NAMES[color]}name", "")
        or bool(record.opponent and same_name(record.opponent, game.name(not color)))
        or bool(player and same_name(player, game.name(color)))
    )


def is_confirmed(record: GameRecord, game: WrittenGame, player: str = "") -> bool:
    """Deterministic engines play the same moves in other pairings; only names tell those apart."""
    return _names_fit(record, game, record.color, player)


def fit(
    record: GameRecord, game: WrittenGame, line: Line, player: str = ""
) -> tuple[int, ...] | None:
    """How well they match, higher being better; None if they are different games."""
    offset = _offset(record, line)
    confirmed = is_confirmed(record, game, player)
    if offset is None or (not confirmed and _names_fit(record, game, not record.color, "")):
        return None
    return (
        confirmed,
        offset == 0,
        record.verdict.result is game.result,
        -abs(len(record.line.moves) + offset - len(line.moves)),
    )


def host_verdict(game: WrittenGame) -> Verdict:
    if game.result is Result.UNKNOWN:
        return Verdict(reason=game.reason)
    return Verdict(game.result, Source.PGN, game.reason, game.forfeit)


def settled(record: GameRecord, game: WrittenGame, line: Line, player: str = "") -> GameRecord:
    """The record with the host's moves and names, and the better of the two verdicts."""
    offset = _offset(record, line)
    assert offset is not None
    ours, theirs = record.verdict, host_verdict(game)
    if theirs.forfeit:
        stands = False
    elif ours.source is Source.RULES:
        stands = theirs.result in (ours.result, Result.UNKNOWN)
    else:
        stands = ours.source is Source.REPORTED
    plies = range(len(line.moves))
    return replace(
        record,
        line=line,
        verdict=ours if stands else theirs,
        notes={ply + offset: note for ply, note in record.notes.items() if ply + offset in plies},
        last_asked=record.last_asked + offset,
        pgn_opponent=game.name(not record.color),
        confirmed=game.result is not Result.UNKNOWN and is_confirmed(record, game, player),
        player=game.name(record.color),
    )
