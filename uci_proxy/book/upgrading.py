"""Bring the rows of an older book to what they mean today."""

from uci_proxy.book.games import games_where
from uci_proxy.book.learning import count_game
from uci_proxy.book.relearning import relearn
from uci_proxy.book.schema import GAMES_BEFORE_3, TABLES
from uci_proxy.book.store import Book
from uci_proxy.uci.options import STAND_IN_NAME

_COUNTED_OTHERWISE = "source = 'inferred' OR weakened"


def revise(book: Book, version: int) -> None:
    """After its tables have been migrated from that version. The caller holds the transaction."""
    if version < 3:
        book.db.execute(f"UPDATE games SET {', '.join(map(' = '.join, GAMES_BEFORE_3.items()))}")
    _derive_anew(book)


def _derive_anew(book: Book) -> None:
    for table in ("analysis", "depths"):
        book.db.execute(f"DELETE FROM {table} WHERE engine = ?", (STAND_IN_NAME,))
    _recount(book)
    relearn(book)


def _recount(book: Book) -> None:
    book.db.execute("DELETE FROM learned")
    for record in games_where(book, "TRUE", ()):
        count_game(book, record)


def copy_rows(source: Book, book: Book) -> None:
    """Make `book` hold just what `source` holds. The caller holds the transaction."""
    source.db.execute("BEGIN")
    for table in TABLES:
        if table != "stamp":
            book.db.execute(f"DELETE FROM {table}")
            rows = source.db.execute(f"SELECT * FROM {table}")
            slots = ", ".join("?" * len(rows.description))
            book.db.executemany(f"INSERT INTO {table} VALUES ({slots})", rows)
    source.db.rollback()
    has_games = book.db.execute("SELECT 1 FROM games LIMIT 1").fetchone()
    by_stand_in = book.db.execute("SELECT 1 FROM analysis WHERE engine = ?", (STAND_IN_NAME,))
    if source.version < 3 and (has_games or by_stand_in.fetchone()):
        _derive_anew(book)


def count_apart(reader: Book) -> None:
    """An older book counts standings as results. This reader then sees them as they are today."""
    if reader.version < 3 and any(True for _ in games_where(reader, _COUNTED_OTHERWISE, ())):
        reader.db.execute("PRAGMA query_only = OFF")
        reader.db.execute("DROP VIEW temp.learned")
        reader.db.execute(
            "CREATE TEMP TABLE learned"
            " (position, move, kind, wins, draws, losses, PRIMARY KEY (position, move, kind))"
        )
        _recount(reader)
        reader.db.execute("PRAGMA query_only = ON")
