"""The game log. Every change to it moves the learned counts in the same transaction."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence

import chess

from uci_proxy.book.learning import learn
from uci_proxy.book.store import Book
from uci_proxy.game.line import Line
from uci_proxy.game.matching import record_hint
from uci_proxy.game.record import GameRecord, Note
from uci_proxy.game.result import Result, Source, Verdict


def all_games(book: Book) -> Iterator[GameRecord]:
    return games_where(book, "TRUE", ())


def latest_games(book: Book, count: int) -> list[GameRecord]:
    """Newest first."""
    latest = "id IN (SELECT id FROM games ORDER BY id DESC LIMIT ?)"
    return list(games_where(book, latest, (count,)))[::-1]


def games_named(book: Book, prefix: str) -> Iterator[GameRecord]:
    return games_where(book, "substr(uid, 1, ?) = ?", (len(prefix), prefix))


def games_where(book: Book, condition: str, values: Sequence[object]) -> Iterator[GameRecord]:
    return map(_record, _rows(book, condition, values))


def _rows(book: Book, condition: str, values: Sequence[object]) -> sqlite3.Cursor:
    """Oldest first."""
    rows = book.db.cursor()
    rows.row_factory = sqlite3.Row
    return rows.execute(f"SELECT * FROM games WHERE {condition} ORDER BY started, id", values)


def with_claims(book: Book) -> Iterator[tuple[GameRecord, str | None]]:
    """Each game with the id of the PGN game that settled it."""
    return ((_record(row), row["pgn_id"]) for row in _rows(book, "TRUE", ()))


def with_claim(book: Book, uid: str) -> tuple[GameRecord, str | None] | None:
    rows = _rows(book, "uid = ?", (uid,)).fetchall()
    return (_record(rows[0]), rows[0]["pgn_id"]) if rows else None


def remove_game(book: Book, record: GameRecord) -> None:
    learn(book, record, _row_of(book, record), -1)
    book.db.execute("DELETE FROM games WHERE uid = ?", (record.uid,))


def _row_of(book: Book, record: GameRecord) -> int:
    [(row,)] = book.db.execute("SELECT id FROM games WHERE uid = ?", (record.uid,))
    return int(row)


def with_rows(book: Book) -> Iterator[tuple[GameRecord, int]]:
    return ((_record(row), row["id"]) for row in _rows(book, "TRUE", ()))


def has_game(book: Book, uid: str) -> bool:
    """Also as the second part of another."""
    known = "SELECT 1 FROM games WHERE uid = ?1 UNION ALL SELECT 1 FROM joined_games WHERE uid = ?1"
    return bool(book.db.execute(known, (uid,)).fetchone())


def has_twin(book: Book, record: GameRecord) -> bool:
    """Whether another record has the same moves from the same side."""
    values = (
        record_hint(record),
        " ".join(record.line.moves),
        chess.COLOR_NAMES[record.color],
        record.uid,
    )
    twin = "SELECT 1 FROM games WHERE hint = ? AND moves = ? AND color = ? AND uid != ?"
    return bool(book.db.execute(twin, values).fetchone())


def add_game(book: Book, record: GameRecord, pgn_id: str | None = None) -> None:
    row = _row(record) | {"pgn_id": pgn_id, "stored": time.time()}
    slots = ", ".join(f":{column}" for column in row)
    book.db.execute(f"INSERT INTO games ({', '.join(row)}) VALUES ({slots})", row)
    learn(book, record, _row_of(book, record))


def replace_game(book: Book, old: GameRecord, new: GameRecord, pgn_id: str | None) -> None:
    row = _row(new) | {"pgn_id": pgn_id}
    changes = ", ".join(f"{column} = :{column}" for column in row)
    book.db.execute(f"UPDATE games SET {changes} WHERE uid = :old", row | {"old": old.uid})
    number = _row_of(book, new)
    learn(book, old, number, -1)
    learn(book, new, number)


def _row(record: GameRecord) -> dict[str, object]:
    return {
        "uid": record.uid,
        "started": record.started,
        "color": chess.COLOR_NAMES[record.color],
        "fen": record.line.fen,
        "chess960": record.line.chess960,
        "moves": " ".join(record.line.moves),
        "notes": json.dumps(record.notes, separators=(",", ":")),
        "last_asked": record.last_asked,
        **record.verdict._asdict(),
        "engine": record.engine,
        "opponent": record.opponent,
        "player": record.player,
        "pgn_opponent": record.pgn_opponent,
        "confirmed": record.confirmed,
        "hint": record_hint(record),
        "weakened": record.weakened,
    }


def _record(row: sqlite3.Row) -> GameRecord:
    return GameRecord(
        uid=row["uid"],
        color=row["color"] == "white",
        line=Line(row["fen"], tuple(row["moves"].split()), bool(row["chess960"])),
        verdict=Verdict(
            Result(row["result"]),
            Source(row["source"]),
            row["reason"],
            bool(row["forfeit"]),
            row["standing"] and Result(row["standing"]),
        ),
        started=row["started"],
        notes={int(ply): Note(*note) for ply, note in json.loads(row["notes"]).items()},
        last_asked=row["last_asked"],
        engine=row["engine"],
        opponent=row["opponent"],
        player=row["player"],
        pgn_opponent=row["pgn_opponent"],
        confirmed=bool(row["confirmed"]),
        weakened=bool(row["weakened"]),
    )
