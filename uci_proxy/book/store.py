"""Open a book file safely, while other processes use it too."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self
from urllib.parse import quote

from uci_proxy.book.schema import APPLICATION_ID, MIGRATIONS, VERSION
from uci_proxy.errors import UserError
from uci_proxy.folders import data_folder, starter_book

_WAL_ATTEMPTS = 5
_TRIAL_SECONDS = 3.0


class BookError(UserError):
    def __init__(self, path: Path, problem: str | sqlite3.Error) -> None:
        super().__init__(f"book {path}: {_explain(path, problem)}")


def _explain(path: Path, problem: str | sqlite3.Error) -> str:
    if isinstance(problem, str | sqlite3.ProgrammingError):
        return str(problem)
    cures = {
        "BUSY": "Another program is writing to it; try again when that has finished.",
        "NOTADB": "Choose a book that 'uci-proxy book build' made.",
        "CORRUPT": "Restore it from a copy.",
        "FULL": "Free some disk space.",
        "IOERR": "Check that its disk is not full, and is still there.",
        "READONLY": "Allow writing to the file, and to those beside it.",
    }
    kind = [*getattr(problem, "sqlite_errorname", "").split("_"), "", ""][1]
    if kind in ("READONLY", "CANTOPEN") and not os.access(path.parent, os.W_OK):
        return "its folder is read-only. Allow writing there, or move the book."
    return f"{problem}. {cures.get(kind, 'Check the path and its permissions.')}"


class Book:
    """A connection, for one thread at a time. The modules beside this one hold the queries."""

    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self.path = path
        self.db = db
        self.misses_changes = False
        """True for a reader that would not see what is written later."""
        self.before_commit: Callable[[], None] | None = None
        """Work that the open transaction's changes have made necessary."""

    @classmethod
    def read(cls, path: Path, wait: float = 10.0) -> Self:
        """Open a book without ever changing it."""
        _require_file(path)
        # Only a connection that may write tidies away the side files that opening makes, but
        # it would also fold an existing log into the book.
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "mode=rw"
        if not os.access(path.parent, os.W_OK) and mode == "mode=rw":
            mode = "immutable=1"
        with cls._opening(path, mode, wait) as book:
            version = book._version()
            if version == 0:
                raise BookError(path, "the file is empty. Fill it with 'uci-proxy book build'.")
            # An older book reads as if its missing tables were empty.
            book._migrate(version, "CREATE TEMP TABLE")
            book.db.execute("PRAGMA query_only = ON")
            book.misses_changes = version < VERSION or mode == "immutable=1"
        return book

    @classmethod
    def write(
        cls, path: Path, *, create: bool = False, seed: Path | None = None, wait: float = 30.0
    ) -> Self:
        """Open a book for changes. With `create` a missing one is made, from `seed` if given."""
        if path.resolve() == starter_book():
            raise BookError(path, "the starter book never changes. Use a copy of it.")
        if not create:
            _require_file(path)
        elif path.parent == data_folder():
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.parent.is_dir():
            raise BookError(path, "its folder does not exist. Create it or correct the path.")
        with cls._opening(path, "mode=rwc", wait) as book:
            if book._version() < VERSION:
                book._upgrade(seed)
            book._prefer_wal()
        return book

    @classmethod
    def draft(cls, path: Path) -> Self:
        """A new book that nobody else knows of yet, so it needs no log on disk."""
        with cls._opening(path, "mode=rwc", 0) as book:
            book.db.execute("PRAGMA journal_mode = MEMORY")
            book._upgrade(None)
        return book

    @classmethod
    @contextlib.contextmanager
    def _opening(cls, path: Path, mode: str, wait: float) -> Iterator[Self]:
        try:
            db = sqlite3.connect(
                sqlite_uri(path, mode),
                wait,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
            try:
                yield cls(path, db)
            except BaseException:
                db.close()
                raise
        except sqlite3.Error as error:
            raise BookError(path, error) from error

    def _version(self) -> int:
        owner, version, tables = self.db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        # SQLite takes a file of one byte for an empty database.
        if owner != APPLICATION_ID and (owner or version or tables or _size(self.path) == 1):
            raise BookError(self.path, "this database is not a uci-proxy book. Choose another.")
        if version > VERSION:
            raise BookError(
                self.path,
                f"its format {version} is newer than this program's {VERSION}. Upgrade uci-proxy.",
            )
        return int(version)

    def _upgrade(self, seed: Path | None) -> None:
        """One transaction, so that of many first users one creates the book and the rest wait."""
        with self.transaction():
            version = self._version()
            self._migrate(version)
            self.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.db.execute(f"PRAGMA user_version = {VERSION}")
            if seed and version == 0:
                self._copy_rows(seed)
            elif 0 < version < VERSION:
                from uci_proxy.book.relearning import relearn

                relearn(self)

    def _migrate(self, version: int, create: str = "CREATE TABLE") -> None:
        for script in MIGRATIONS[version:]:
            for statement in script.replace("CREATE TABLE", create).split(";"):
                self.db.execute(statement)

    def _copy_rows(self, source: Path) -> None:
        with Book.read(source) as seed:
            tables = seed.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            for (table,) in tables.fetchall():
                rows = seed.db.execute(f'SELECT * FROM "{table}"')
                slots = ", ".join("?" * len(rows.description))
                self.db.executemany(f'INSERT INTO "{table}" VALUES ({slots})', rows)

    def _prefer_wal(self) -> None:
        """With a write-ahead log readers never wait. The switch ignores the busy timeout."""
        for _ in range(_WAL_ATTEMPTS):
            with contextlib.suppress(sqlite3.OperationalError):
                self.db.execute("PRAGMA journal_mode = WAL")
                return
            time.sleep(0.01)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock first: a transaction that reads first cannot wait for it."""
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            if self.before_commit:
                self.before_commit()
            self.db.execute("COMMIT")
        except BaseException:
            self.db.rollback()
            raise
        finally:
            self.before_commit = None

    @contextlib.contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise BookError(self.path, error) from error

    def try_writing(self) -> None:
        """Raises BookError unless a write would succeed now. Nothing is changed."""
        with self._opening(self.path, "mode=rw", _TRIAL_SECONDS) as book, book:
            book.db.execute("BEGIN IMMEDIATE")
            book.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            book.db.rollback()

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            raise BookError(self.path, error) from error


def sqlite_uri(path: Path, mode: str) -> str:
    return f"file:{quote(os.fsencode(path), safe='')}?{mode}"


def is_sqlite(path: Path) -> bool:
    # Not for a pipe, whose first bytes would be gone.
    if not os.path.isfile(path):  # noqa: PTH113 - never raises
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise BookError(path, "no such file. Check the path, or make it with 'book build'.")
