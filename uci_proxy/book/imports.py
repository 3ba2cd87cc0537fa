"""Other people's games and books. Callers hold the transaction.

Each game's opening is kept under an id that its text determines, and a move's imported counts
are always those of all kept games. So no import or merge can count a game twice.
"""

import itertools
import struct
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from uci_proxy.book.store import Book
from uci_proxy.book.tallying import Openings, count_moves, totals
from uci_proxy.game.bulk_san import Array
from uci_proxy.game.packed import UNCOUNTED, unpack_move
from uci_proxy.game.result import Tally

_BATCH_PLIES = 1_000_000

OpeningRow = tuple[int, int, bytes, str | None, int | None]


def add_openings(book: Book, openings: Openings) -> int:
    """Returns how many games were new, or brought moves that the book had left out."""
    order = np.argsort(openings.ids)
    moves = openings.moves[order].astype("<u2")
    data, width = moves.tobytes(), 2 * moves.shape[1]
    sizes = (2 * np.count_nonzero(moves, axis=1)).tolist()
    blobs = [data[width * row : width * row + size] for row, size in enumerate(sizes)]
    columns = (openings.ids[order].tolist(), openings.half_points[order].tolist(), blobs)
    fens, identities = [openings.fens[g] for g in order.tolist()], openings.identities[order]
    return add_opening_rows(book, list(zip(*columns, fens, identities.tolist(), strict=True)))


def add_opening_rows(book: Book, rows: Sequence[OpeningRow]) -> int:
    # Games that were imported before format 3 get their identity when they come again.
    if book.db.execute("SELECT 1 FROM imported_games WHERE identity IS NULL").fetchone():
        book.db.executemany(
            "UPDATE OR IGNORE imported_games SET identity = ? WHERE id = ? AND identity IS NULL",
            ((row[4], row[0]) for row in rows if row[4] is not None),
        )
    book.db.create_function("joined", 2, _joined, deterministic=True)
    return book.db.executemany(
        "INSERT INTO imported_games VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET moves = joined(moves, excluded.moves)"
        " WHERE moves != excluded.moves AND moves != joined(moves, excluded.moves)",
        rows,
    ).rowcount


def _joined(first: bytes, second: bytes) -> bytes:
    """One game from two imports: the longer line, with every move that either counted."""
    lines = (struct.unpack(f"<{len(blob) // 2}H", blob) for blob in (first, second))
    codes = [min(pair) for pair in itertools.zip_longest(*lines, fillvalue=2 * UNCOUNTED)]
    return struct.pack(f"<{len(codes)}H", *codes)


def counted_moves(book: Book, marked_ids: Array | None = None) -> Iterator[Array]:
    """The counts of all kept games, in key order. `marked_ids` are sorted; None marks all."""

    def batches() -> Iterator[Array]:
        [(longest,)] = book.db.execute("SELECT max(length(moves)) FROM imported_games")
        width = max(2, longest or 0)
        stored = book.db.execute(
            "SELECT id, half_points, moves, fen, ifnull(identity, id) FROM imported_games"
        )
        while rows := stored.fetchmany(2 * _BATCH_PLIES // width):
            ids, points, blobs, fens, identities = zip(*rows, strict=True)
            moves = np.array(blobs, f"S{width}").view("<u2").reshape(len(rows), -1)
            openings = Openings(
                np.array(ids), np.array(points, np.int8), moves, fens, np.array(identities)
            )
            marked = np.full(len(rows), marked_ids is None)
            if marked_ids is not None:
                for own in (openings.ids, openings.identities):
                    places = np.minimum(np.searchsorted(marked_ids, own), len(marked_ids) - 1)
                    marked |= marked_ids[places] == own
            yield count_moves(openings, marked)

    return totals(batches())


def as_tuples(rows: Array) -> Iterator[tuple[int, str, int, int, int]]:
    moves = map(unpack_move, rows["move"].tolist())
    return zip(rows["position"].tolist(), moves, *rows["tally"].T.tolist(), strict=True)


def recount(book: Book, ids: Array | None, min_games: int | None) -> None:
    """Bring up to date the moves of the games with these sorted ids, or of all games.

    A move that the book lacks enters once it has `min_games` games; with None, none enters.
    """
    had_moves = book.db.execute("SELECT 1 FROM imported LIMIT 1").fetchone()
    for rows in counted_moves(book, ids):
        admitted = rows["tally"].sum(axis=1) >= (min_games or np.inf)
        book.db.executemany(
            "INSERT INTO imported VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET wins = ?3, draws = ?4, losses = ?5 WHERE (wins, draws, losses) != (?3, ?4, ?5)",
            as_tuples(rows[rows["marked"] & admitted]),
        )
        if had_moves:
            book.db.executemany(
                "UPDATE imported SET wins = ?3, draws = ?4, losses = ?5"
                " WHERE position = ?1 AND move = ?2 AND (wins, draws, losses) != (?3, ?4, ?5)",
                as_tuples(rows[rows["marked"] & ~admitted]),
            )


BorrowedRow = tuple[int, str, int, float, int, int, int]


def weighted(position: int, move: str, weight: float) -> BorrowedRow:
    """A move that another book lists, with its weight as a share of the position's heaviest."""
    return position, move, 0, weight, 0, 0, 0


def tallied(position: int, move: str, source: int, tally: Tally) -> BorrowedRow:
    """Another book's counts. Those of different sources add up."""
    return position, move, source, 0.0, *tally


def borrow(book: Book, rows: Iterable[BorrowedRow]) -> int:
    """Returns how many rows were given. Giving one again changes nothing."""
    return book.db.executemany(
        "INSERT INTO borrowed VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET weight = max(weight, excluded.weight)",
        rows,
    ).rowcount


def count_book_moves(book: Book) -> int:
    [(count,)] = book.db.execute(
        "SELECT (SELECT count(*) FROM imported) + count(*) FROM ("
        " SELECT position, move FROM borrowed EXCEPT SELECT position, move FROM imported"
        " WHERE EXISTS (SELECT 1 FROM borrowed))"
    )
    return int(count)
