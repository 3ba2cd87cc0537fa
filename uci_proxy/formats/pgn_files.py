"""Read whole PGN files, game by game."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from uci_proxy.errors import UserError
from uci_proxy.formats.pgn_split import RawGame, count_lines, split_games
from uci_proxy.text import encoding_of

_CHUNK = 1 << 20


class Skipped(NamedTuple):
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}"


def pgn_paths(path: Path) -> list[Path]:
    """A file, or the PGN files in a folder and below it."""
    if not path.is_dir():
        return [path]
    return sorted(p for p in path.rglob("*") if p.suffix.lower() == ".pgn" and p.is_file())


def read_games(path: Path) -> Iterator[tuple[int, RawGame]]:
    """Each game with the number of its first line."""
    line, data = 1, b""
    for chunk in _chunks(path):
        data += chunk
        games = list(split_games(data))
        # Until the file ends, its last game may go on in the next chunk.
        held = games.pop().start if chunk and games else 0
        counted = 0
        for game in games:
            line += count_lines(data, counted, game.start)
            counted = game.start
            yield line, game
        line += count_lines(data, counted, held)
        data = data[held:]


def _chunks(path: Path) -> Iterable[bytes]:
    """The file's bytes, in an encoding that extends ASCII, and then an empty chunk."""
    try:
        with path.open("rb") as file:
            wide = encoding_of(file.peek()[:4096]) == "utf_16"
            chunks: Iterable[bytes] = iter(lambda: file.read(_CHUNK), b"")
            if wide:
                chunks = map(str.encode, codecs.iterdecode(chunks, "utf_16", "replace"))
            yield from chunks
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    yield b""
