"""`book learn`: take the results of whole PGN files."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from uci_proxy.book.learn import reconcile
from uci_proxy.book.learn.update import Update, updating
from uci_proxy.book.storage.store import Book
from uci_proxy.errors import UserError
from uci_proxy.formats.pgn_files import Skipped, pgn_paths, read_games
from uci_proxy.formats.pgn_parse import parse_game
from uci_proxy.formats.pgn_split import RawGame
from uci_proxy.game.pgn_game import same_name
from uci_proxy.game.record import GameRecord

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
            with updating(book) as update:
                for file, line, raw in batch:
                    try:
                        _learn_game(update, file, raw, seen, player, report)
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
    update: Update,
    file: str,
    raw: RawGame,
    seen: Counter[tuple[str, str]],
    player: str,
    report: LearnReport,
) -> None:
    game = parse_game(raw)
    fingerprint = game.fingerprint()
    seen[file, fingerprint] += 1
    identity = reconcile.pgn_id(fingerprint, seen[file, fingerprint])
    report.names.update([game.name(True), game.name(False)])
    report.settled += reconcile.offer(update, game, identity, player)
    if player:
        report.added += reconcile.add_played_elsewhere(update, game, identity, player)
    report.read += 1
