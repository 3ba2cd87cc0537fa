"""Read what a book and the starter beneath it know about a position's moves."""

from collections.abc import Callable, Iterator

from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import NO_GAMES, BackedUp, Evidence, Mark
from uci_proxy.book.model.searches import MoveSearch, Origin
from uci_proxy.book.storage import starter
from uci_proxy.book.storage.engines import node_share
from uci_proxy.book.storage.store import Book
from uci_proxy.book.storage.visits import add_records
from uci_proxy.game.result import Tally

_COLUMNS = (
    *("position", "move", "wins", "draws", "losses", "weight", "mark"),
    *("origin", "cp", "nodes", "depth", "engine", "safety"),
    *("gain", "games", "ahead_of_book", "ahead_of_thinker"),
)


def _part(table: str, columns: str, **others: object) -> str:
    """Rows of one width, with NULL for what the table does not hold."""
    given = {name: name for name in ["position", "move", *columns.split()]} | others
    fields = (f"{given.get(name, 'NULL')} AS {name}" for name in _COLUMNS)
    return f"SELECT {', '.join(fields)} FROM {table}"


_VALUES = "gain games ahead_of_book ahead_of_thinker"
_ORIGIN = f"iif(is_chosen, {Origin.IMPORT:d}, {Origin.SCORE:d})"
_STARTER = _part(
    "{}starter_moves", f"weight cp nodes depth safety {_VALUES}", origin=0, engine="''"
)
_OWN = (
    _part("imported", "wins draws losses"),
    _part("imported_weights", "wins draws losses weight"),
    _part("marks", "mark"),
    _part("imported_searches", "nodes depth safety", origin=_ORIGIN, cp="score", engine="''"),
    _part(
        *("analysis, json_each(scores)", "nodes depth engine"),
        origin=0, move="key", cp="value", safety="key = safe_move",
    ),
)  # fmt: skip


def _facts(condition: str) -> str:
    own = (f"{part} WHERE {condition}" for part in _OWN)
    return " UNION ALL ".join([starter.rows(f"{_STARTER} WHERE {condition}"), *own])


# One statement, because each takes SQLite's locks anew, and a book move waits for it.
_AT = (
    f"{_facts('position = ?1')} UNION ALL {_part('cache_values', _VALUES)}"
    " WHERE position = ?1 AND opponent IN (0, ?2)"
)
_PLAYED = _part("cache_visits", "origin cp nodes engine")
_ALL = f"({_facts('mark IS NOT 0')} UNION ALL {_PLAYED} WHERE nodes)"
_NEW_MOVE = Evidence()


def listed_at(book: Book, position: int) -> dict[str, Evidence]:
    """Without our own games."""
    return _with_values(*_read(book, position, ANYONE))


def evidence_at(book: Book, position: int, opponent: int = ANYONE) -> dict[str, Evidence]:
    moves, values = _read(book, position, opponent)
    add_records(book, position, opponent, moves)
    return _with_values(moves, values)


def _with_values(moves: dict[str, Evidence], values: dict[str, BackedUp]) -> dict[str, Evidence]:
    """The value of a move that has gone makes no move."""
    for move in values.keys() & moves.keys():
        moves[move] = moves[move]._replace(backed_up=values[move])
    return moves


def _read(
    book: Book, position: int, opponent: int
) -> tuple[dict[str, Evidence], dict[str, BackedUp]]:
    """The listed moves, and the book's own values. Of those, the most particular come last."""
    moves, values = dict[str, Evidence](), dict[str, BackedUp]()
    for (
        _, move, wins, draws, losses, weight, mark, origin, cp, nodes, depth, engine, safety,
        gain, games, of_book, of_thinker,
    ) in book.db.execute(_AT, (position, opponent)):  # fmt: skip
        if gain is not None and origin is None:
            values[move] = BackedUp(gain, games, of_book, of_thinker)
            continue
        # A lifted mark makes no move.
        if mark == Mark.NONE:
            continue
        own = moves.get(move, _NEW_MOVE)
        imported, searches, after = own.imported, own.searches, own.backed_up
        if wins is not None:
            tally = Tally(wins, draws, losses)
            imported = tally if imported is NO_GAMES else imported.plus(tally)
        if cp is not None:
            searches += (MoveSearch(origin, cp, nodes, depth, node_share(engine), safety or 0),)
        if gain is not None:
            after = BackedUp(gain, games, of_book, of_thinker)
        heaviest = max(own.weight, weight) if weight else own.weight
        moves[move] = Evidence(imported, heaviest, mark or own.mark, searches, after)
    return moves, values


def listed_positions(book: Book) -> Iterator[int]:
    """In Polyglot's order: by unsigned key."""
    query = f"SELECT DISTINCT position FROM {_ALL} ORDER BY position < 0, position"
    return (position for (position,) in book.db.execute(query))


def count_moves(book: Book, admits: Callable[[MoveSearch], bool] | None = None) -> tuple[int, int]:
    """The positions and the moves that the book holds; with `admits`, those that it can play."""

    def is_admitted(origin: int, nodes: int, engine: str, safety: int | None) -> bool:
        search = MoveSearch(origin, 0, nodes, 0, node_share(engine), safety or 0)
        return admits(search) if admits else origin != Origin.SCORE

    imported = "wins OR draws OR weight" + " OR losses" * (not admits)
    searched = "is_admitted(origin, nodes, engine, safety)"
    book.db.create_function("is_admitted", 4, is_admitted)
    [(positions, moves)] = book.db.execute(
        "SELECT count(DISTINCT position), count(*) FROM (SELECT DISTINCT position, move"
        f" FROM {_ALL} WHERE {imported} OR nodes NOTNULL AND {searched})"
    )
    return positions, moves


def count_analysed(book: Book) -> int:
    searched = starter.rows("SELECT position FROM {}starter_moves WHERE nodes")
    return book.count(f"({searched} UNION SELECT position FROM analysis)")


def fingerprints(book: Book) -> set[tuple[int, int]]:
    """Positions, each with hashes of all that is known there. Two books differ where these do."""
    queries = (
        f"SELECT * FROM {_ALL}",
        "SELECT * FROM cache_values WHERE NOT opponent",
        "SELECT position, count(*), total(points) FROM cache_visits WHERE ours GROUP BY 1",
    )
    return {(row[0], hash(row)) for query in queries for row in book.db.execute(query)}
