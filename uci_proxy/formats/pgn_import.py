"""Build a book from PGN."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from uci_proxy.book.imports import Counts
from uci_proxy.book.store import Book
from uci_proxy.errors import UserError
from uci_proxy.formats.pgn_files import Skipped, pgn_paths, read_games
from uci_proxy.formats.pgn_parse import parse_game
from uci_proxy.game.result import Result


@dataclass
class ImportReport:
    games: int = 0
    moves: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def import_pgn(out: Path, inputs: Sequence[Path], depth: int, min_games: int) -> ImportReport:
    report, counts = ImportReport(), Counts()
    for path in (path for given in inputs for path in pgn_paths(given)):
        for line, raw in read_games(path):
            try:
                game = parse_game(raw)
                if game.result is Result.UNKNOWN or not game.sans:
                    raise ValueError("no result" if game.sans else "no moves")
                counts.add(game.line(depth), game.result)
                report.games += 1
            except ValueError as error:
                report.skipped.append(Skipped(str(path), line, str(error)))
    if not report.games:
        why = f" ({report.skipped[0]})" if report.skipped else ""
        raise UserError(f"no usable game in {inputs[0]}{why}. Give PGN with finished games.")
    with Book.write(out, create=True) as book:
        report.moves = counts.store(book, min_games)
    return report
