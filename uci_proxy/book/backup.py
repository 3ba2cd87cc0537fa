"""Carry new evidence up the position graph, deepest first, before its transaction commits."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from uci_proxy.book.analyses import scores_at
from uci_proxy.book.appraisal import Handicaps, appraise
from uci_proxy.book.depths import depths_at
from uci_proxy.book.evidence import counts_at
from uci_proxy.book.experience import Experience
from uci_proxy.book.occasion import ANYONE
from uci_proxy.book.opinions import Opinions
from uci_proxy.book.outlook import Outlook, before_reply, with_expected
from uci_proxy.book.recent import Recent, recent_at, recent_visits
from uci_proxy.book.replies import expected_replies
from uci_proxy.book.scales import Scales
from uci_proxy.book.store import Book

_NOTICEABLE = 0.002
_MOST_UPDATES = 4
"""Of one position in one pass. It is what ends a cycle."""
_MOST_OPPONENTS = 8
_UNKNOWN = Outlook()
_OUTLOOK = "value, support, gain, coverage, engine, slope"

Node = tuple[int, bool]
"""A position, and whether it is our move there."""


def mark_stale(book: Book, node: Node, ply: int, opponents: Iterable[int] | None) -> None:
    """With None for `opponents`, those are meant who were lately met there."""
    if not isinstance(book.before_commit, _Backup):
        book.before_commit = _Backup(book)
    if opponents is None:
        latest = dict.fromkeys(visit.opponent for visit in recent_visits(book, *node))
        opponents = list(latest)[:_MOST_OPPONENTS]
    book.before_commit.add(node, ply, opponents)


class _Backup:
    def __init__(self, book: Book) -> None:
        self._book, self._scales = book, Scales(book)
        self._queue: list[tuple[int, Node]] = []
        self._stale: dict[Node, set[int]] = {}

    def add(self, node: Node, ply: int, opponents: Iterable[int]) -> None:
        if node not in self._stale:
            heapq.heappush(self._queue, (-ply, node))
        self._stale.setdefault(node, set()).update(opponents)

    def __call__(self) -> None:
        updates = Counter[Node]()
        while self._queue:
            negative_ply, node = heapq.heappop(self._queue)
            opponents = self._stale.pop(node) - {ANYONE}
            updates[node] += 1
            if self._update(node, opponents) and updates[node] < _MOST_UPDATES:
                parents = "SELECT position FROM links WHERE child = ?"
                for (parent,) in self._book.db.execute(parents, (node[0],)):
                    self.add((parent, not node[1]), -negative_ply - 1, opponents)

    def _update(self, node: Node, opponents: set[int]) -> bool:
        """True if its parents should know."""
        book, (position, ours) = self._book, node
        moves, analysis = counts_at(book, position), scores_at(book, position)
        table, everyones = depths_at(book, position), recent_at(book, position, ours)
        searched = recent_visits(book, *node) if ours and everyones.has_searches else ()
        opinions = Opinions(analysis, table, searched, self._scales)
        expected = {} if ours else expected_replies(moves, analysis, table)
        general, engine = self._children(node, ANYONE)
        engine = next((opinion.engine for opinion in opinions.moves.values()), engine)
        results: dict[int, tuple[dict[str, Experience], Outlook]] = {}
        for opponent in (ANYONE, *opponents):
            visits, after = everyones, general
            if opponent:
                after = general | self._children(node, opponent)[0]
                if everyones.weights and everyones.only_opponent != opponent:
                    visits = recent_at(book, position, ours, opponent)
            handicaps = Handicaps(self._scales.handicap(opponent), self._scales.handicap(ANYONE))
            if opponent and not visits.weights:
                results[opponent] = {}, _UNKNOWN
            elif opponent and (visits, after, handicaps[0]) == (everyones, general, handicaps[1]):
                results[opponent] = results[ANYONE]
            elif ours:
                results[opponent] = appraise(moves, opinions, visits, after, handicaps)
            else:
                is_own = visits is not everyones
                prior = with_expected(everyones.counts, expected) if is_own else expected
                results[opponent] = {}, _their_turn(visits, prior, opinions, after)
        changes = [self._store(node, who, engine, *found) for who, found in results.items()]
        return any(changes)

    def _children(self, node: Node, opponent: int) -> tuple[dict[str, Outlook], int]:
        """With the engine that most of their values come from."""
        rows = self._book.db.execute(
            f"SELECT move, {_OUTLOOK} FROM links"
            " CROSS JOIN outlooks ON outlooks.position = child AND ours = ? AND opponent = ?"
            " WHERE links.position = ? ORDER BY support",
            (not node[1], opponent, node[0]),
        ).fetchall()
        return {row[0]: self._outlook(row[1:]) for row in rows}, rows[-1][-2] if rows else ANYONE

    def _outlook(self, row: Sequence[Any]) -> Outlook:
        """Untouched lines must stay comparable with played ones while the curve is refitted."""
        value, support, gain, coverage, engine, slope = row
        return Outlook(self._scales.rescaled(value, engine, slope), support, gain, coverage)

    def _store(
        self,
        node: Node,
        opponent: int,
        engine: int,
        experiences: Mapping[str, Experience],
        outlook: Outlook,
    ) -> bool:
        db, (position, ours) = self._book.db, node
        if ours:
            layer = (position, opponent)
            db.execute("DELETE FROM experience WHERE position = ? AND opponent = ?", layer)
            db.executemany(
                "INSERT INTO experience VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(*layer, m, *own) for m, own in experiences.items() if own.visits or not opponent],
            )
        key, here = (*node, opponent), "position = ? AND ours = ? AND opponent = ?"
        row = db.execute(f"SELECT {_OUTLOOK} FROM outlooks WHERE {here}", key).fetchone()
        if _is_close(self._outlook(row) if row else _UNKNOWN, outlook):
            return False
        if outlook == _UNKNOWN:
            db.execute(f"DELETE FROM outlooks WHERE {here}", key)
        else:
            row = (*key, *outlook, engine, self._scales.slope(engine))
            db.execute("REPLACE INTO outlooks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return True


def _their_turn(
    visits: Recent,
    expected: Mapping[str, float],
    opinions: Opinions,
    after: Mapping[str, Outlook],
) -> Outlook:
    """A reply that we know nothing beyond is worth what the analysis of their side says."""
    after = dict(after)
    for move, opinion in opinions.moves.items():
        if not (outlook := after.get(move, _UNKNOWN)).support:
            after[move] = Outlook(1 - (opinion.score or 0.0), opinion.support, outlook.gain)
    return before_reply(visits.counts, expected, after)


def _is_close(old: Outlook, new: Outlook) -> bool:
    return (
        abs(old.value - new.value) < _NOTICEABLE
        and abs(old.gain - new.gain) < _NOTICEABLE
        and math.isclose(old.support, new.support, rel_tol=0.1)
        and math.isclose(old.coverage, new.coverage, abs_tol=0.02)
    )
