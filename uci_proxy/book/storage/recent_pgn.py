"""The host's latest PGN games, kept for records that are still open in other proxies."""

import json
from collections.abc import Iterator

from uci_proxy.book.storage.store import Book
from uci_proxy.game.matching import open_targets, pgn_hints, pgn_targets, record_hint
from uci_proxy.game.pgn_game import PgnGame
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result

_KEPT = 2000
"""Far above any concurrency."""


def remember(book: Book, game: PgnGame, identity: str) -> None:
    text = json.dumps(game, separators=(",", ":"))
    book.insert("pgn_recent", [(None, identity, *pgn_hints(game), text, pgn_targets(game))])
    book.db.execute(
        f"DELETE FROM pgn_recent WHERE id <= (SELECT max(id) FROM pgn_recent) - {_KEPT}"
    )


def alike(book: Book, record: GameRecord) -> Iterator[tuple[str, PgnGame]]:
    rows = book.db.execute(
        "SELECT pgn_id, game FROM pgn_recent"
        " WHERE ?1 IN (hint0, hint1, hint2) OR substr(targets, 1, length(?2)) = ?2 ORDER BY id",
        (record_hint(record), open_targets(record)),
    )
    for identity, text in rows.fetchall():
        tags, sans, result, remark = json.loads(text)
        yield identity, PgnGame(tags, tuple(sans), Result(result), remark)
