"""`book build`: bring any games and books into a book, all of them or none."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from uci_proxy.book.ingest.openings import recount
from uci_proxy.book.storage.imports import BorrowedRow, borrow, count_book_moves, importing
from uci_proxy.book.storage.store import Book, is_sqlite
from uci_proxy.book.tools.editing import check_target, editing
from uci_proxy.errors import UserError
from uci_proxy.formats.oobs import read_oobs
from uci_proxy.formats.pgn_files import STANDARD_INPUT, Chunk, Skipped, pgn_paths, read_chunks
from uci_proxy.formats.pgn_import import StagedGames, parse_chunks
from uci_proxy.formats.pgn_openings import Selection
from uci_proxy.formats.polyglot import is_polyglot, read_polyglot
from uci_proxy.formats.repertoire import repertoire_moves

Progress = Callable[[str, int, int], None]
"""Takes a stage's name, how far it is, and its total; 0 if that is unknown."""


@dataclass
class BuildReport:
    games: int = 0
    skipped: int = 0
    filtered: int = 0
    duplicates: int = 0
    entries: int = 0
    """Moves from other books and repertoires."""
    moves: int = 0
    """In the book afterwards."""


def is_foreign_book(path: Path) -> bool:
    return is_polyglot(path) or is_sqlite(path)


def _among(paths: list[Path], files: set[str]) -> list[str]:
    """The files that are these paths, or members of archives among them."""
    wanted = set(paths)
    return sorted(
        name for name in files if not wanted.isdisjoint([Path(name), *Path(name).parents])
    )


class Builder:
    def __init__(
        self,
        selection: Selection,
        min_games: int,
        skip: Callable[[Skipped], None],
        progress: Progress,
    ) -> None:
        self._selection, self._min_games = selection, min_games
        self._skip, self._progress = skip, progress
        self._report = BuildReport()
        self._lines: dict[str, set[BorrowedRow]] = {}
        """By file."""

    def build(self, out: Path, inputs: Sequence[Path], repertoire: bool = False) -> BuildReport:
        check_target(out)
        books = [path for path in inputs if is_foreign_book(path)]
        pgns = {given: pgn_paths(given) for given in inputs if given not in books}
        report = self._report
        with tempfile.TemporaryFile() as spool:
            staged = StagedGames(spool)
            chunks = self._chunks([path for paths in pgns.values() for path in paths])
            fruitful = self._read_lines(chunks) if repertoire else self._read_games(chunks, staged)
            files = {str(given): _among(paths, fruitful) for given, paths in pgns.items()}
            for given in (given for given in files if not files[given]):
                raise UserError(f"no usable game in {given}. Give PGN with finished games.")
            if not (staged.count or any(self._lines.values()) or books):
                raise UserError(f"none of {report.filtered} games passes the filters. Loosen them.")
            with editing(out) as update:
                changes = update.book.db.total_changes
                self._store(update.book, staged, files, books)
                if update.book.db.total_changes > changes:
                    update.rebuild()
        return report

    def _chunks(self, paths: list[Path]) -> Iterator[Chunk]:
        sizes = [path.stat().st_size if path.is_file() else 0 for path in paths]
        total, done = 0 if STANDARD_INPUT in paths else sum(sizes), 0
        for path, size in zip(paths, sizes, strict=True):
            unpacked = 0
            for chunk in read_chunks(path):
                unpacked += len(chunk.data)
                yield chunk
                self._progress("Reading", done + (chunk.offset or unpacked), total)
            done += size

    def _note_skipped(self, skipped: Skipped) -> None:
        self._report.skipped += 1
        self._skip(skipped)

    def _read_games(self, chunks: Iterator[Chunk], staged: StagedGames) -> set[str]:
        """Returns the files that held a game, wanted or not."""
        fruitful = set()
        for file, openings, skipped, filtered in parse_chunks(chunks, self._selection):
            staged.add(file, openings)
            self._report.filtered += filtered
            for game in skipped:
                self._note_skipped(game)
            if len(openings.ids) or filtered:
                fruitful.add(file)
        return fruitful

    def _read_lines(self, chunks: Iterator[Chunk]) -> set[str]:
        fruitful = set()
        for chunk in chunks:
            for line, raw in chunk.games():
                try:
                    moves = repertoire_moves(raw, self._selection)
                except ValueError as error:
                    self._note_skipped(Skipped(chunk.file, line, str(error)))
                    continue
                fruitful.add(chunk.file)
                self._lines.setdefault(chunk.file, set()).update(moves or ())
                self._report.filtered += moves is None
                self._report.games += moves is not None
        return fruitful

    def _store(
        self, book: Book, staged: StagedGames, files: dict[str, list[str]], books: list[Path]
    ) -> None:
        report, stored = self._report, 0

        def advance(games: int) -> None:
            nonlocal stored
            stored += games
            self._progress("Counting", stored, staged.count)

        advance(0)
        new, ids = staged.store(book, files, advance)
        if len(ids):
            recount(book, ids, self._min_games)
        report.games, report.duplicates = report.games + new, staged.count - new
        for name, own in files.items():
            with importing(book, name) as import_id:
                lines = {row for file in own for row in self._lines.get(file, ())}
                report.entries += borrow(book, lines, import_id)
        for path in books:
            is_oobs = is_sqlite(path)
            rows = (
                read_oobs(path, self._min_games, self._note_skipped)
                if is_oobs
                else read_polyglot(path)
            )
            with importing(book, str(path)) as import_id:
                entries = borrow(book, rows, import_id)
            if not entries:
                raise UserError(f"no usable move in {path}. Check the file and --min-games.")
            report.entries += entries
        report.moves = count_book_moves(book)
        if not report.moves:
            raise UserError(f"no move was played {self._min_games} times. Lower --min-games.")
