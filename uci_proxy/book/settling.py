"""Join recorded games and the host's PGN games, whichever arrives first.

A PGN game settles at most one record of each colour, and a record is settled once. Callers
hold the transaction.
"""

import json
import time
from collections.abc import Iterable

import chess

from uci_proxy.book import games
from uci_proxy.book.store import Book
from uci_proxy.game import matching
from uci_proxy.game.joining import joined
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result
from uci_proxy.game.written import WrittenGame, same_name

RECENT_GAMES = 2000
"""PGN games kept for records that are still open in other proxies; far above any concurrency."""

_JOINED_WITHIN = 300
"""Games that may be stored between the two parts of one."""
_ADDED = "pgn-"
"""Begins the uid of a game that we know only from PGN."""


def pgn_id(fingerprint: str, occurrence: int) -> str:
    """Identical games in one file are different games; in a copy of it they are the same."""
    return f"{fingerprint}-{occurrence}"


def record_game(book: Book, record: GameRecord) -> GameRecord | None:
    """Store a finished game, as it then stands; None if the book already has it."""
    if games.has_game(book, record.uid):
        return None
    record, claim = _with_other_parts(book, record)
    best = None
    for identity, written in () if claim else _recent(book, record):
        rival = holder(book, identity, record.color)
        # 'book learn' may have added this very game while it was still open here.
        if rival and not (is_added(rival) and _added_at(book, rival) > record.started):
            continue
        try:
            line = written.played_line()
        except ValueError:
            continue
        fit = matching.fit(record, written, line)
        if fit and (best is None or fit > best[0]):
            best = (fit, matching.settled(record, written, line), _claim(identity, written), rival)
    _, stored, claim, rival = best or ((), record, claim, None)
    if rival:
        games.replace_game(book, rival, stored, claim)
    else:
        games.add_game(book, stored, claim)
    return stored


def _with_other_parts(book: Book, record: GameRecord) -> tuple[GameRecord, str | None]:
    """Takes the game's other parts out of the book. Also gives the PGN game that settled one."""
    claim = None
    near = (
        "id > (SELECT max(id) FROM games) - ? AND color = ? AND engine = ? AND notes != '{}'"
        " AND (started > ? OR last_asked IN (?5, ?5 - 2) OR ?6 AND +pgn_id IS NULL)"
    )
    # After a restart, a host that sends positions begins with one from the middle of a game.
    begins_late = bool(record.line.fen and record.line.board(0).fullmove_number > 1)
    player = chess.COLOR_NAMES[record.color], record.engine
    values = (_JOINED_WITHIN, *player, record.started, record.first_asked, begins_late)
    for other in list(games.games_where(book, near, values)):
        earlier, later = (other, record) if other.started <= record.started else (record, other)
        if (whole := joined(earlier, later)) and (found := games.with_claim(book, other.uid)):
            games.remove_game(book, other)
            book.db.execute("INSERT OR IGNORE INTO joined_games VALUES (?)", (later.uid,))
            record, claim = whole, claim or found[1]
    return record, claim


def offer(book: Book, written: WrittenGame, identity: str, player: str = "") -> list[GameRecord]:
    """Settle the records that a PGN game is, and return those that changed.

    Raises ValueError if its moves are needed and are not legal.
    """
    _remember(book, written, identity)
    sides = (settle_side(book, written, identity, color, player) for color in chess.COLORS)
    return [record for record in sides if record]


def settle_side(
    book: Book, written: WrittenGame, identity: str, color: chess.Color, player: str
) -> GameRecord | None:
    if holder(book, identity, color):
        return None
    for suspects in _suspects(book, written, color, player):
        line = written.played_line()
        fits = {old.uid: matching.fit(old, written, line, player) for old in suspects}
        old = max(suspects, key=lambda suspect: fits[suspect.uid] or ())
        if fits[old.uid]:
            new = matching.settled(old, written, line, player)
            games.replace_game(book, old, new, _claim(identity, written))
            return new if new != old else None
    return None


def is_added(record: GameRecord) -> bool:
    return record.uid.startswith(_ADDED)


def add_played_elsewhere(book: Book, written: WrittenGame, identity: str, player: str) -> int:
    """Add `player`'s side of a finished game that no record claims. Raises ValueError."""
    if written.result is Result.UNKNOWN:
        return 0
    colors = [color for color in written.side_of(player) if not holder(book, identity, color)]
    for color in colors:
        line = written.played_line()
        record = GameRecord(
            uid=f"{_ADDED}{identity}-{chess.COLOR_NAMES[color]}",
            color=color,
            line=line,
            verdict=matching.host_verdict(written, line),
            started=written.started or time.time(),
            last_asked=len(line.moves),
            pgn_opponent=written.name(not color),
            confirmed=True,
            player=written.name(color),
        )
        games.add_game(book, record, identity)
    return len(colors)


def _added_at(book: Book, record: GameRecord) -> float:
    [(when,)] = book.db.execute("SELECT stored FROM games WHERE uid = ?", (record.uid,))
    return float(when)


def _claim(identity: str, written: WrittenGame) -> str | None:
    """An unfinished PGN game withdraws a guess, but the true result may still follow."""
    return None if written.result is Result.UNKNOWN else identity


def holder(book: Book, identity: str, color: chess.Color) -> GameRecord | None:
    found = games.games_where(
        book, "pgn_id = ? AND color = ?", (identity, chess.COLOR_NAMES[color])
    )
    return next(iter(list(found)), None)


def _suspects(
    book: Book, written: WrittenGame, color: chess.Color, player: str
) -> Iterable[list[GameRecord]]:
    """Unsettled records first; then those that a game with the same moves may have taken."""
    # The unary plus keeps SQLite on the hint's index; most games may lack a pgn_id.
    alike = "hint IN (?, ?, ?) AND color = ? AND NOT confirmed AND +pgn_id IS"
    values = (*matching.written_hints(written), chess.COLOR_NAMES[color])
    if unsettled := list(games.games_where(book, f"{alike} NULL", values)):
        yield unsettled
    taken = [
        record
        for record in games.games_where(book, f"{alike} NOT NULL", values)
        if matching.is_confirmed(record, written, player)
        and (record.player, record.pgn_opponent) != (written.name(color), written.name(not color))
        and not (player and same_name(record.player, player) and not record.opponent)
    ]
    if written.result is Result.UNKNOWN:
        return
    if taken:
        yield taken
    hints, targets = matching.earlier_hints(written), matching.written_targets(written)
    stopped = f"hint IN ({', '.join('?' * len(hints))}) AND color = ? AND +pgn_id IS NULL"
    records = games.games_where(book, stopped, (*hints, chess.COLOR_NAMES[color]))
    if begun := [own for own in records if targets.startswith(matching.open_targets(own) or "?")]:
        yield begun


def _remember(book: Book, written: WrittenGame, identity: str) -> None:
    book.db.execute(
        "INSERT OR IGNORE INTO pgn_recent VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (
            identity,
            *matching.written_hints(written),
            json.dumps(written, separators=(",", ":")),
            matching.written_targets(written),
        ),
    )
    book.db.execute(
        "DELETE FROM pgn_recent WHERE id <= (SELECT max(id) FROM pgn_recent) - ?", (RECENT_GAMES,)
    )


def _recent(book: Book, record: GameRecord) -> Iterable[tuple[str, WrittenGame]]:
    rows = book.db.execute(
        "SELECT pgn_id, game FROM pgn_recent"
        " WHERE ?1 IN (hint0, hint1, hint2) OR substr(targets, 1, length(?2)) = ?2 ORDER BY id",
        (matching.record_hint(record), matching.open_targets(record)),
    )
    for identity, game in rows.fetchall():
        tags, sans, result, remark = json.loads(game)
        yield identity, WrittenGame(tags, tuple(sans), Result(result), remark)
