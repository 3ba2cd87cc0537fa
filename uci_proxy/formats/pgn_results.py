"""`book learn`: take the results of whole PGN files."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from uci_proxy.book import settling
from uci_proxy.book.store import Book
from uci_proxy.errors import UserError
from uci_proxy.formats.pgn_files import Skipped, pgn_paths, read_games
from uci_proxy.formats.pgn_parse import parse_game
from uci_proxy.formats.pgn_split import RawGame
from uci_proxy.game.record import GameRecord
from uci_proxy.game.written import same_name

_BATCH_GAMES = 100
"""Per transaction, so that other proxies never wait long to write."""


@dataclass
class LearnReport:
    read: int = 0
    settled: list[GameRecord] = field(default_factory=list)
    added: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    names: Counter[str] = field(default_factory=Counter)


def learn_from(book: Book, inputs: Sequence[Path], player: str = "") -> LearnReport:
    """Settle recorded games, and add the other games of `player`."""
    report = LearnReport()
    for path in (path for given in inputs for path in pgn_paths(given)):
        seen: Counter[tuple[str, str]] = Counter()
        games = read_games(path)
        while batch := list(itertools.islice(games, _BATCH_GAMES)):
            with book.transaction():
                for file, line, raw in batch:
                    try:
                        _learn_game(book, file, raw, seen, player, report)
                    except ValueError as error:
                        report.skipped.append(Skipped(file, line, str(error)))
    if not report.read:
        why = f" ({report.skipped[0]})" if report.skipped else ""
        raise UserError(f"no usable game in {', '.join(map(str, inputs))}{why}. Give a PGN file.")
    if player and not any(same_name(name, player) for name in report.names):
        names = ", ".join(name for name, _ in report.names.most_common(8))
        raise UserError(f"no game has the player {player}. Give --player one of: {names}.")
    return report


def _learn_game(
    book: Book,
    file: str,
    raw: RawGame,
    seen: Counter[tuple[str, str]],
    player: str,
    report: LearnReport,
) -> None:
    game = parse_game(raw)
    fingerprint = game.fingerprint()
    seen[file, fingerprint] += 1
    identity = settling.pgn_id(fingerprint, seen[file, fingerprint])
    report.names.update([game.name(True), game.name(False)])
    report.settled += settling.offer(book, game, identity, player)
    if player:
        report.added += settling.add_played_elsewhere(book, game, identity, player)
    report.read += 1
