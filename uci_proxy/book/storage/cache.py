"""The position graph and its values, which follow from the facts. Callers hold the transaction."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from uci_proxy.book.model.belief import Lead, NodeValue, Value
from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import NO_GAMES, MoveStats, Record, Visit
from uci_proxy.book.model.results import EVERYONE, Par
from uci_proxy.book.storage.store import Book
from uci_proxy.game.result import Tally
from uci_proxy.game.search import Search

_WINDOW = 512
"""Only this many of the latest games through a position are read, which bounds a game's cost."""


_FEW_VISITS = 16
_FIRST_PARENT = "SELECT position FROM cache_links WHERE child = ?"
_GRAIN = 30_000
"""Node values are whole multiples of its inverse, so that a score takes two bytes."""


class Node(NamedTuple):
    position: int
    ours: bool
    """Whether it is our move there."""


def visit_row(started: float, game: int, node: Node, visit: Visit) -> tuple[object, ...]:
    own = visit.search
    search = (own.scores[visit.move], own.effort, own.asked, own.engine) if own else (None,) * 4
    return node + (started, game) + visit[:-1] + search  # noqa: RUF005 - twice as fast


def remove_visits(book: Book, started: float, game: int, nodes: Iterable[Node]) -> None:
    book.db.executemany(
        "DELETE FROM cache_visits WHERE position = ? AND ours = ? AND started = ? AND game = ?",
        [(*node, started, game) for node in nodes],
    )


def latest_visits(book: Book, node: Node, opponent: int = ANYONE) -> list[Visit]:
    """Newest first."""
    wanted = f"{'ours' if node.ours else 'NOT ours'} AND opponent = ?" if opponent else "ours = ?"
    rows = book.db.execute(
        f"SELECT {', '.join(Visit._fields[:-1])}, score, effort, asked, engine"
        f" FROM cache_visits WHERE position = ? AND {wanted}"
        f" ORDER BY started DESC, game DESC LIMIT {_WINDOW}",
        (node.position, opponent or node.ours),
    )
    return [Visit._make((*row[:-4], None if row[-4] is None else _search(row))) for row in rows]


def _search(row: Sequence[Any]) -> Search:
    score, effort, asked, engine = row[-4:]
    return Search(engine, effort, 0, {row[0]: score}, None, asked)


def has_results(book: Book, position: int) -> bool:
    query = "SELECT 1 FROM cache_visits WHERE position = ? AND ours = 1 AND half_points NOT NULL"
    return bool(book.db.execute(query, (position,)).fetchone())


def worth_caching(book: Book, nodes: Sequence[Node]) -> list[Node]:
    """Of nodes where only results have changed, those with values, or with many games."""
    found = book.db.execute(
        "WITH own (position, ours) AS (SELECT json_extract(value, '$[0]'),"
        " json_extract(value, '$[1]') FROM json_each(?)) SELECT * FROM own WHERE EXISTS"
        " (SELECT 1 FROM cache_node_values WHERE position = own.position AND ours = own.ours)"
        " OR EXISTS (SELECT 1 FROM cache_links AS links CROSS JOIN cache_node_values AS nodes"
        " ON nodes.position = child AND nodes.ours != own.ours WHERE links.position = own.position)"
        " OR ours AND (EXISTS (SELECT 1 FROM cache_move_stats WHERE position = own.position)"
        " OR EXISTS (SELECT 1 FROM imported_searches WHERE position = own.position)"
        " OR (SELECT 1 FROM cache_visits WHERE position = own.position AND ours = 1"
        f" LIMIT 1 OFFSET {_FEW_VISITS}))",
        (json.dumps(nodes),),
    )
    return [Node(position, bool(ours)) for position, ours in found]


def tallies_at(book: Book, node: Node, opponent: int = ANYONE) -> dict[str, list[Tally]]:
    """All games with each move, by their `Ending`, for the side that moves; the commonest first."""
    found: dict[str, list[Tally]] = {}
    for move, ending, *counts in book.db.execute(
        "SELECT move, ending, sum(half_points = 2), sum(half_points = 1), sum(half_points = 0)"
        " FROM cache_visits WHERE position = ? AND ours = ? AND half_points NOTNULL"
        " AND (opponent = ?3 OR NOT ?3) GROUP BY 1, 2 ORDER BY count(*) DESC",
        (*node, opponent),
    ):
        found.setdefault(move, [NO_GAMES] * 3)[ending] = Tally(*counts[:: 1 if node.ours else -1])
    return found


def add_to_par(book: Book, peers: int, games: int, surplus: float) -> None:
    """In whole thousandths, so that taking a game back leaves no trace."""
    book.db.executemany(
        "INSERT INTO cache_pars VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
        " SET games = games + ?2, thousandths = thousandths + ?3",
        [(group, games, games * round(1000 * surplus)) for group in (peers, EVERYONE)],
    )


def all_pars(book: Book) -> dict[int, Par]:
    rows = book.db.execute("SELECT * FROM cache_pars")
    return {peers: (games, thousandths / 1000) for peers, games, thousandths in rows}


def parents(book: Book, node: Node) -> list[Node]:
    rows = book.db.execute(_FIRST_PARENT, (node.position,))
    return [Node(position, not node.ours) for (position,) in rows]


def child_values(book: Book, node: Node) -> dict[str, NodeValue]:
    rows = book.db.execute(
        "SELECT move, nodes.* FROM cache_links AS links CROSS JOIN cache_node_values AS nodes"
        " ON nodes.position = child AND ours != ?2 WHERE links.position = ?1",
        node,
    )
    return {row[0]: _node_value(row) for row in rows}


def node_value(book: Book, node: Node) -> NodeValue | None:
    query = "SELECT * FROM cache_node_values WHERE position = ? AND ours = ?"
    return next(map(_node_value, book.db.execute(query, node).fetchall()), None)


def _node_value(row: Sequence[Any]) -> NodeValue:
    numbers = [own / _GRAIN for own in row[-8:]]
    return NodeValue(Value(*numbers[:3]), Value(*numbers[3:6]), Lead(*numbers[6:]))


def _in_grains(value: NodeValue) -> list[int]:
    return [round(_GRAIN * own) for part in value for own in part]


def as_stored(value: NodeValue | None) -> NodeValue | None:
    return value and _node_value(_in_grains(value))


def put_node_value(book: Book, node: Node, value: NodeValue | None) -> None:
    book.db.execute("DELETE FROM cache_node_values WHERE position = ? AND ours = ?", node)
    book.insert("cache_node_values", [(*node, *_in_grains(value))] if value else ())


def ply_of(book: Book, position: int) -> int:
    """By any one way that leads there. It only sets the order of a back-up."""
    seen = {position}
    while row := book.db.execute(_FIRST_PARENT, (position,)).fetchone():
        if (position := row[0]) in seen:
            break
        seen.add(position)
    return len(seen) - 1


def imports_by_position(book: Book) -> dict[int, str]:
    """What was imported for each position of the graph, as a text to compare."""
    parts = " || ".join(
        f"ifnull((SELECT group_concat({columns}) FROM {table} WHERE position = own.position), '')"
        for table, columns in (
            ("imported", "move || wins || '/' || draws || '/' || losses"),
            ("borrowed", "move || source || weight"),
            ("imported_searches", "move || score || '/' || effort"),
            ("marks", "move || mark"),
        )
    )
    graph = "SELECT position FROM cache_node_values UNION SELECT position FROM cache_visits"
    return dict(book.db.execute(f"SELECT position, {parts} FROM ({graph}) AS own"))


def put_move_stats(book: Book, position: int, stats: Mapping[str, MoveStats]) -> bool:
    """Whether they replace others."""
    old = book.db.execute("DELETE FROM cache_move_stats WHERE position = ?", (position,)).rowcount
    kept = {move: json.dumps(own.kept, sort_keys=True) for move, own in stats.items()}
    rows = [(position, move, *map(_short, own[:-1]), kept[move]) for move, own in stats.items()]
    book.insert("cache_move_stats", rows)
    return bool(old)


def _short(value: object) -> object:
    """SQLite needs no bytes for the integer 0, and eight for 0.0."""
    return 0 if value == 0 else value


def put_records(book: Book, position: int, opponent: int, records: Mapping[str, Record]) -> None:
    key = position, opponent
    book.db.execute("DELETE FROM cache_opponent_records WHERE position = ? AND opponent = ?", key)
    book.insert("cache_opponent_records", [(*key, move, *own) for move, own in records.items()])
