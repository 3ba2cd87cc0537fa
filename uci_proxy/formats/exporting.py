"""`book export`: a book as Polyglot, PGN or EPD."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

import chess

from uci_proxy.book.choose.explain import chances_at
from uci_proxy.book.choose.selection import usual_context
from uci_proxy.book.choose.walking import Arrival, walk
from uci_proxy.book.model.evidence import NO_GAMES, Evidence, Mark
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.cache import Node, tallies_at
from uci_proxy.book.storage.evidence import all_evidence, evidence_at, imported_at, listed_positions
from uci_proxy.book.storage.games import all_games
from uci_proxy.book.storage.partial import partial_file
from uci_proxy.book.storage.store import Book
from uci_proxy.errors import UserError
from uci_proxy.formats.pgn_write import pgn_text, record_text
from uci_proxy.formats.polyglot import write_polyglot
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.game.line import Line


def export(book: Book, out: Path, policy: Policy, limit: int | None, own_games: bool) -> int:
    """Returns how many entries, lines or games were written. `out` changes only when whole."""
    ending = out.suffix.lower()
    writers: dict[str, Callable[[IO[bytes]], int]] = {
        ".bin": lambda file: write_polyglot(_choices(book, policy), file),
        ".pgn": lambda file: _write(file, _pgn_lines(book, policy.depth), limit),
        ".epd": lambda file: _write(file, _epd_lines(book, policy), limit),
    }
    if own_games:
        writers = {".pgn": lambda file: _write(file, map(record_text, all_games(book)), limit)}
    if ending not in writers:
        raise UserError(f"cannot tell the format of {out}. End its name in {' or '.join(writers)}.")
    with partial_file(out, like=book.path) as partial:
        with partial.open("wb") as file:
            written = writers[ending](file)
        if not written:
            raise UserError(f"{book.path} has nothing to export to {out}. See 'book summary'.")
        partial.replace(out)
    return written


def _write(file: IO[bytes], texts: Iterable[str], limit: int | None) -> int:
    return sum(bool(file.write(text.encode())) for text in itertools.islice(texts, limit))


def _choices(book: Book, policy: Policy) -> Iterator[tuple[int, dict[str, float]]]:
    context = usual_context(book)
    for position, moves in all_evidence(book):
        yield position, chances_at(book, position, moves, policy, context)


def _ends(visits: Iterable[Arrival]) -> list[Arrival]:
    """The lines that no other line continues, likeliest first."""
    ends: dict[Line, Arrival] = {}
    for visit in visits:
        if visit.line.moves:
            ends.pop(visit.line.cut(-1), None)
            ends[visit.line] = visit
    return list(ends.values())


def _pgn_lines(book: Book, depth: int) -> Iterator[str]:
    """Every move that is not banned, in at least one line, with its counts as a comment."""

    def shares_at(position: int) -> dict[str, float]:
        moves = evidence_at(book, position)
        sizes = {
            text: (evidence.imported.games + evidence.weight or 1) * (evidence.mark != Mark.BAN)
            for text, evidence in moves.items()
            if evidence.is_listed or evidence.mark
        }
        return {text: size and size / sum(sizes.values()) for text, size in sizes.items()}

    visits = walk(shares_at, listed_positions(book).__contains__, depth)
    for number, end in enumerate(_ends(visits), 1):
        tags = {"Event": "uci-proxy book", "Site": "?", "Date": "????.??.??", "Round": str(number)}
        tags |= {"White": "?", "Black": "?", "Result": "*"}
        yield pgn_text(tags, end.line, list(_comments(book, end.line)))


def _comments(book: Book, line: Line) -> Iterator[str]:
    board = line.board(0)
    for move in map(chess.Move.from_uci, line.moves):
        position, text = position_key(board), move_key(board, move)
        results, forfeits, stood = tallies_at(book, Node(position, True)).get(text, [NO_GAMES] * 3)
        tallies = {"imported": imported_at(book, position).get(text, Evidence()).imported}
        tallies |= {"learned": results.plus(forfeits), "standings": stood}
        yield ", ".join(f"{name} +{t[0]}={t[1]}-{t[2]}" for name, t in tallies.items() if t.games)
        board.push(move)


def _epd_lines(book: Book, policy: Policy) -> Iterator[str]:
    """The distinct positions in which the book's own play ends."""

    context = usual_context(book)

    def shares_at(position: int) -> dict[str, float]:
        moves = evidence_at(book, position)
        return dict.fromkeys(moves, 0.0) | chances_at(book, position, moves, policy, context)

    for end in _ends(walk(shares_at, listed_positions(book).__contains__, policy.depth)):
        if end.is_new and not end.board.is_game_over():
            yield f"{end.board.epd()}\n"
