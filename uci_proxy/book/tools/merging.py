"""Merge books, so that a game in several counts once and their order does not matter."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import chess

from uci_proxy.book.ingest.openings import recount
from uci_proxy.book.learn import reconcile
from uci_proxy.book.learn.current import read_up_to_date
from uci_proxy.book.learn.update import Update
from uci_proxy.book.storage import games
from uci_proxy.book.storage.analyses import all_analyses
from uci_proxy.book.storage.depth_tables import all_depths
from uci_proxy.book.storage.games import StoredGame
from uci_proxy.book.storage.imports import add_opening_rows, borrow
from uci_proxy.book.storage.marks import all_marks, merge_marks
from uci_proxy.book.storage.partial import file_mode
from uci_proxy.book.storage.profiles import all_profiles, put_profiles
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools.editing import editing
from uci_proxy.game.pgn_game import PgnGame
from uci_proxy.game.result import Source

_BATCH = 10_000
_WORST_FIRST = [Source.UNKNOWN, Source.INFERRED, Source.PGN, Source.REPORTED, Source.RULES]


def merge(out: Path, paths: Sequence[Path]) -> None:
    """An `out` that exists is one more of the books."""
    with contextlib.ExitStack() as stack:
        others = [p for p in paths if not (out.exists() and p.exists() and p.samefile(out))]
        sources = [stack.enter_context(read_up_to_date(path)) for path in others]
        update = stack.enter_context(editing(out, like=min(paths, key=file_mode)))
        book = update.book
        # Games known only from PGN go in last, since another book may hold their true records.
        added = {g.record.uid: g for g in games.stored_games(book) if reconcile.is_added(g.record)}
        for uid in added:
            update.remove_game(uid)
        for source in sources:
            # One view of a book that proxies may be writing to.
            source.db.execute("BEGIN")
            _merge_facts(update, source)
            for game in games.stored_games(source):
                if reconcile.is_added(game.record):
                    added.setdefault(game.record.uid, game)
                else:
                    _merge_record(update, game)
        for part in games.games_where(book, "uid IN joined_games"):
            update.remove_game(part.uid)
        for uid in sorted(added):
            _merge_added(update, added[uid])
        recount(book, None, None)
        update.rebuild()


def _merge_facts(update: Update, source: Book) -> None:
    book, rows = update.book, source.db.execute("SELECT * FROM imported_games")
    while batch := rows.fetchmany(_BATCH):
        add_opening_rows(book, batch)
    borrow(book, source.db.execute("SELECT * FROM borrowed"))
    # Of `imported`, only which moves are in the book; their counts follow from the games.
    for table in ("imported", "imports", "joined_games", "score_sides"):
        book.insert(table, source.db.execute(f"SELECT * FROM {table}"))
    merge_marks(book, all_marks(source))
    put_profiles(book, all_profiles(source))
    for _, analysis in all_analyses(source):
        update.add_analysis(analysis)
    for _, depths in all_depths(source):
        update.add_depths(depths)


def _rank(game: StoredGame) -> tuple[object, ...]:
    """Of two copies of a record, the one that has met more evidence ranks higher."""
    record, source = game.record, _WORST_FIRST.index(game.record.verdict.source)
    evidence = record.confirmed, game.claim is not None, bool(record.player), source
    return len(record.notes), *evidence, repr(record)


def _merge_record(update: Update, game: StoredGame) -> None:
    record, claim = game.record, game.claim
    if (known := games.find_game(update.book, record.uid)) and _rank(known) >= _rank(game):
        return
    update.remove_game(record.uid)
    rival = games.holder(update.book, claim, record.color) if claim else None
    if rival and rival.record.uid < record.uid:
        claim = None
    elif rival:
        update.add_game(rival.record, None, rival.record.uid)
    update.add_game(record, claim)


def _merge_added(update: Update, game: StoredGame) -> None:
    record, claim = game.record, game.claim or ""
    names = {record.color: record.player, not record.color: record.pgn_opponent}
    tags: dict[str, str] = {chess.COLOR_NAMES[color]: name for color, name in names.items()}
    tags |= {"fen": record.line.fen or "", "termination": record.verdict.reason}
    tags |= {"event": record.event, "variant": "chess960" * record.line.chess960}
    with contextlib.suppress(ValueError):
        written = PgnGame(tags, record.line.moves, record.verdict.result)
        reconcile.settle_side(update, written, claim, record.color, record.player)
    if not games.holder(update.book, claim, record.color):
        update.add_game(record, claim)
