"""Merge books, so that a game in several counts once and their order does not matter."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import chess

from uci_proxy.book import games, imports, settling
from uci_proxy.book.analyses import all_analyses
from uci_proxy.book.depths import all_depths
from uci_proxy.book.editing import editing
from uci_proxy.book.learning import add_analysis, add_depths
from uci_proxy.book.marks import all_marks, merge_marks
from uci_proxy.book.partial import file_mode
from uci_proxy.book.pending import read_up_to_date
from uci_proxy.book.profiles import all_profiles, put_profiles
from uci_proxy.book.relearning import relearn
from uci_proxy.book.store import Book
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Source
from uci_proxy.game.written import WrittenGame

_BATCH = 10_000
_WORST_FIRST = [Source.UNKNOWN, Source.INFERRED, Source.PGN, Source.REPORTED, Source.RULES]


def merge(out: Path, paths: Sequence[Path]) -> None:
    """An `out` that exists is one more of the books."""
    with contextlib.ExitStack() as stack:
        others = [
            path for path in paths if not (out.exists() and path.exists() and path.samefile(out))
        ]
        sources = [stack.enter_context(read_up_to_date(path)) for path in others]
        private = min(paths, key=file_mode)
        with editing(out, like=private) as book:
            from_pgn = _take_out_added(book)
            for source in sources:
                # One view of a book that proxies may be writing to.
                source.db.execute("BEGIN")
                _merge_imported(book, source)
                merge_marks(book, all_marks(source))
                for _, analysis in all_analyses(source):
                    add_analysis(book, analysis)
                for _, table in all_depths(source):
                    add_depths(book, table)
                put_profiles(book, all_profiles(source))
                for name in ("joined_games", "score_sides"):
                    rows = source.db.execute(f"SELECT * FROM {name}")
                    slots = ", ".join("?" * len(rows.description))
                    book.db.executemany(f"INSERT OR IGNORE INTO {name} VALUES ({slots})", rows)
                for record, claim in games.with_claims(source):
                    if settling.is_added(record):
                        from_pgn.setdefault(record.uid, (record, claim))
                    else:
                        _merge_record(book, record, claim)
            for part in list(games.games_where(book, "uid IN joined_games", ())):
                games.remove_game(book, part)
            for uid in sorted(from_pgn):
                _merge_added(book, *from_pgn[uid])
            imports.recount(book, None, None)
            relearn(book)


def _merge_imported(book: Book, source: Book) -> None:
    rows = source.db.execute("SELECT * FROM imported_games")
    while batch := rows.fetchmany(_BATCH):
        imports.add_opening_rows(book, batch)
    imports.borrow(book, source.db.execute("SELECT * FROM borrowed"))
    # Only which moves are in the book; their counts follow from the games.
    book.db.executemany(
        "INSERT OR IGNORE INTO imported VALUES (?, ?, ?, ?, ?)",
        source.db.execute("SELECT * FROM imported"),
    )


def _take_out_added(book: Book) -> dict[str, tuple[GameRecord, str | None]]:
    """Games known only from PGN go in last, since another book may hold their true records."""
    added = {r.uid: (r, claim) for r, claim in games.with_claims(book) if settling.is_added(r)}
    for record, _ in added.values():
        games.remove_game(book, record)
    return added


def _rank(record: GameRecord, claim: str | None) -> tuple[object, ...]:
    """Of two copies of a record, the one that has met more evidence ranks higher."""
    source = _WORST_FIRST.index(record.verdict.source)
    evidence = record.confirmed, claim is not None, bool(record.player), source
    return len(record.notes), *evidence, repr(record)


def _merge_record(book: Book, record: GameRecord, claim: str | None) -> None:
    if known := games.with_claim(book, record.uid):
        if _rank(*known) >= _rank(record, claim):
            return
        games.remove_game(book, known[0])
    rival = settling.holder(book, claim, record.color) if claim else None
    if rival and rival.uid < record.uid:
        claim = None
    elif rival:
        games.replace_game(book, rival, rival, None)
    games.add_game(book, record, claim)


def _merge_added(book: Book, record: GameRecord, claim: str | None) -> None:
    assert claim
    names = {record.color: record.player, not record.color: record.pgn_opponent}
    tags: dict[str, str] = {chess.COLOR_NAMES[color]: name for color, name in names.items()}
    tags |= {"fen": record.line.fen or "", "termination": record.verdict.reason}
    tags |= {"variant": "chess960"} if record.line.chess960 else {}
    with contextlib.suppress(ValueError):
        written = WrittenGame(tags, record.line.moves, record.verdict.result)
        settling.settle_side(book, written, claim, record.color, record.player)
    if not settling.holder(book, claim, record.color):
        games.add_game(book, record, claim)
