"""Take results from a host's PGN: all of a file on request, or what is new while it grows."""

import itertools
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from uci_proxy.book import bookmarks, settling
from uci_proxy.book.bookmarks import Bookmark
from uci_proxy.book.store import Book
from uci_proxy.errors import UserError
from uci_proxy.formats.pgn_files import Skipped, pgn_paths, read_games
from uci_proxy.formats.pgn_parse import is_whole, parse_game
from uci_proxy.formats.pgn_split import RawGame, split_games
from uci_proxy.game.record import GameRecord
from uci_proxy.game.written import same_name

_BATCH_BYTES = 1 << 18
_BATCH_GAMES = 100
"""Per transaction, so that other proxies never wait long to write."""
_CHECKED_BYTES = 2048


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


def read_new_results(book: Book, source: Path) -> Iterator[GameRecord | str]:
    """Yield each record that the unread part of `source` settles, and each game's problem."""
    for path in pgn_paths(source.resolve(), packed=False):
        try:
            status = path.stat()
            stamp = f"{status.st_size}/{status.st_mtime_ns}"
            while bookmarks.bookmark(book, path).stamp != stamp:
                with path.open("rb") as file, book.transaction():
                    news = _read_batch(book, path, file, stamp)
                yield from news
        except FileNotFoundError:
            # Hosts create the file with their first result.
            continue


def _read_batch(book: Book, path: Path, file: BinaryIO, stamp: str) -> list[GameRecord | str]:
    mark = bookmarks.bookmark(book, path)
    if not mark.consumed or _checksum(file, mark.consumed) != mark.checksum:
        bookmarks.start_over(book, path)
        mark = Bookmark()
    file.seek(mark.consumed)
    data, games, at_end = b"", list[RawGame](), False
    while len(games) < 2 and not at_end:
        wanted = max(_BATCH_BYTES, len(data))
        more = file.read(wanted)
        data, at_end = data + more, len(more) < wanted
        games = list(split_games(data))
    if b"\0" in data[:64]:
        bookmarks.set_bookmark(book, path, Bookmark(stamp))
        return [f"{path} is UTF-16 or no text, which no host writes. Use 'book learn' on it."]
    used = 0
    if games and at_end and is_whole(games[-1]):
        used = len(data)
    elif games:
        used = games.pop().start
    news: list[GameRecord | str] = []
    for raw in games:
        try:
            game = parse_game(raw)
            fingerprint = game.fingerprint()
            occurrence = bookmarks.count_sighting(book, path, fingerprint)
            news += settling.offer(book, game, settling.pgn_id(fingerprint, occurrence))
        except ValueError as error:
            news.append(f"skipped the game at byte {mark.consumed + raw.start} of {path}: {error}")
    consumed = mark.consumed + used
    bookmarks.set_bookmark(
        book, path, Bookmark(stamp if at_end else "", consumed, _checksum(file, consumed))
    )
    return news


def _checksum(file: BinaryIO, end: int) -> int:
    """Of both ends of the first `end` bytes."""
    file.seek(0)
    head = file.read(min(end, _CHECKED_BYTES))
    file.seek(max(0, end - _CHECKED_BYTES))
    return zlib.crc32(head + file.read(min(end, _CHECKED_BYTES)))
