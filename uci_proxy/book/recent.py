"""The latest games through a position, faded by their age."""

from typing import NamedTuple

from uci_proxy.book.occasion import ANYONE
from uci_proxy.book.store import Book
from uci_proxy.book.visits import Visit

_WINDOW = 256
_HALF_LIFE = 64
"""In visits to the position, so a rare position does not forget for lack of games."""
_RECENCY = [0.5 ** (age / _HALF_LIFE) for age in range(_WINDOW)]
_NO_RESULT = 3


class Recent(NamedTuple):
    weights: dict[str, list[float]]
    """By move: the faded visits with 0, 1 and 2 half points for us, and with no result."""
    only_opponent: int | None
    """Set if all of them were against one."""
    has_searches: bool

    @property
    def counts(self) -> dict[str, float]:
        return {move: sum(own) for move, own in self.weights.items()}


def _latest(columns: str, opponent: int) -> str:
    source = "visits INDEXED BY visits_by_opponent" if opponent else "visits"
    return (
        f"SELECT {columns} FROM {source} WHERE position = ?1 AND ours = ?2"
        f" AND {'opponent = ?3' if opponent else 'NOT ?3'}"
        f" ORDER BY started DESC, game DESC LIMIT {_WINDOW}"
    )


def recent_at(book: Book, position: int, ours: bool, opponent: int = ANYONE) -> Recent:
    """The visits come as one text, since a row for each took most of learning's time."""
    [(text, least, most, searches)] = book.db.execute(
        f"SELECT group_concat(move || ifnull(half_points, {_NO_RESULT})), min(opponent),"
        f" max(opponent), count(cp) FROM ({_latest('move, half_points, opponent, cp', opponent)})",
        (position, ours, opponent),
    )
    words = text.split(",") if text else ()
    sums = dict.fromkeys(words, 0.0)
    for word, weight in zip(words, _RECENCY, strict=False):
        sums[word] += weight
    weights: dict[str, list[float]] = {}
    for word, weight in sums.items():
        weights.setdefault(word[:-1], [0.0] * 4)[int(word[-1])] = weight
    return Recent(weights, least if least == most else None, bool(searches))


def recent_visits(book: Book, position: int, ours: bool) -> list[Visit]:
    """Newest first."""
    rows = book.db.execute(_latest(", ".join(Visit._fields), ANYONE), (position, ours, ANYONE))
    return list(map(Visit._make, rows))
