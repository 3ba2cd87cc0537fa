"""The one way in which a book learns: store a fact, enter it in the graph, and back up."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import TypeVar

import chess

from uci_proxy.book.learn.backup import Stale, back_up
from uci_proxy.book.learn.preparation import prepare_for_all
from uci_proxy.book.learn.side_searches import foreseen_analysis
from uci_proxy.book.learn.visits import GamePath, Link, counted_line, links_of, path_of
from uci_proxy.book.model.evidence import Mark
from uci_proxy.book.model.results import raw_surplus
from uci_proxy.book.storage import cache, games
from uci_proxy.book.storage.analyses import all_analyses, put_analysis
from uci_proxy.book.storage.cache import Node
from uci_proxy.book.storage.depth_tables import all_depths, put_depths
from uci_proxy.book.storage.evidence import imported_at
from uci_proxy.book.storage.games import StoredGame
from uci_proxy.book.storage.polyglot_file import theory_at
from uci_proxy.book.storage.store import Book
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.keys import key_after, legal_move, move_key, position_key
from uci_proxy.game.record import GameRecord
from uci_proxy.game.search import Analysis
from uci_proxy.stats.lures import LEAST_TRAP, lures
from uci_proxy.stats.swing import distances
from uci_proxy.uci.options import STAND_IN_NAME

_FIRST_BATCH, _BATCH_SECONDS, _BREATHER_SECONDS = 100, 0.5, 0.03
_BULK_GAMES = 50
Item = TypeVar("Item")


@contextlib.contextmanager
def updating(book: Book, is_exact: bool = False) -> Iterator["Update"]:
    """One transaction, so the facts and the cache never disagree. For `is_exact` see `back_up`."""
    with book.transaction():
        update = Update(book)
        if not book.is_current:
            update.rebuild()
        yield update
        update.finish(is_exact)


def in_batches(
    book: Book,
    items: Iterable[Item],
    work: Callable[["Update", list[Item]], object],
    progress: Callable[[int], None] = lambda _: None,
) -> None:
    """Each in a transaction of its own, and so short that proxies never wait long to write."""
    waiting, size, done = iter(items), _FIRST_BATCH, 0
    while batch := list(itertools.islice(waiting, size)):
        time.sleep(_BREATHER_SECONDS * bool(done))
        started = time.monotonic()
        with updating(book, is_exact=True) as update:
            work(update, batch)
        growth = min(2, _BATCH_SECONDS / max(time.monotonic() - started, 1e-3))
        # Fewer games would take the slow path, and the batches would shrink for good.
        size = max(_BULK_GAMES, math.ceil(size * growth))
        progress(done := done + len(batch))


class Update:
    def __init__(self, book: Book) -> None:
        self.book, self._has_rebuilt = book, False
        self._stale, self._only_results = Stale(), Stale()

    def finish(self, is_exact: bool = False) -> None:
        for node in cache.worth_caching(self.book, list(self._only_results)):
            self._mark_stale(node, self._only_results[node][0]).update(self._only_results[node][1])
        for node in self._stale.keys() & self._only_results:
            self._stale[node][1].update(self._only_results[node][1])
        self._only_results.clear()
        back_up(self.book, self._stale, is_exact or self._has_rebuilt)
        if self._has_rebuilt:
            prepare_for_all(self.book)

    @contextlib.contextmanager
    def importing(self) -> Iterator[None]:
        """For changes to the imported moves and the marks, which know nothing of the graph."""
        before = cache.imports_by_position(self.book)
        yield
        for position, now in cache.imports_by_position(self.book).items():
            if now != before.get(position, now):
                for ours in (True, False):
                    self._mark_stale(Node(position, ours), cache.ply_of(self.book, position))

    def add_game(
        self, record: GameRecord, claim: str | None = None, replaced: str | None = None
    ) -> None:
        """`claim` is the PGN game that settled it, and `replaced` the uid of what it was before."""
        old = self.remove_game(replaced) if replaced else None
        self._enter([(record, games.put_game(self.book, record, claim, old))])

    def add_games(self, claimed: Iterable[tuple[GameRecord, str | None]]) -> None:
        self._enter([(own, games.put_game(self.book, own, claim, None)) for own, claim in claimed])

    def remove_game(self, uid: str) -> StoredGame | None:
        if old := games.find_game(self.book, uid):
            self.remove_games([old])
        return old

    def remove_games(self, stored: Sequence[StoredGame]) -> None:
        for old, path in zip(stored, self._touch([own.record for own in stored], -1), strict=True):
            games.delete_game(self.book, old.row)
            nodes = (node for _, node, _ in path.visits)
            cache.remove_visits(self.book, old.record.started, old.row, nodes)

    def add_analysis(self, analysis: Analysis, position: int | None = None) -> bool:
        """False if the book has a larger analysis of that position, and for the stand-in's."""
        position = position or position_key(analysis.line.board())
        is_real = analysis.search.engine != STAND_IN_NAME
        if is_new := is_real and put_analysis(self.book, position, analysis):
            self._attach(position, analysis)
            if later := foreseen_analysis(analysis):
                self.add_analysis(later)
        return is_new

    def add_depths(self, table: DepthTable) -> bool:
        """False if the book has a deeper table. It changes no value, so nothing is backed up."""
        position, gaps = position_key(table.line.board()), distances(table.scores)
        traps = [move for move, own in gaps.items() if own[-1] - min(own) >= LEAST_TRAP]
        table = table._replace(sequels={move: table.sequels.get(move, ()) for move in traps})
        self.book.insert("cache_trap_links", links_of(table.line))
        return table.engine != STAND_IN_NAME and put_depths(self.book, position, table, lures(gaps))

    def set_mark(self, board: chess.Board, move: chess.Move, mark: Mark, note: str = "") -> None:
        """Mark.NONE is stored too, so that a merge with an older copy brings no mark back."""
        position = position_key(board)
        row = (position, move_key(board, move), int(mark), note, board.fen(), time.time())
        self.book.insert("marks", [row], "REPLACE")
        self._mark_stale(Node(position, True), board.ply())

    def rebuild(self) -> None:
        """The cache from the facts alone, so the outcome does not depend on the book's history."""
        self._stale, self._only_results, self._has_rebuilt = Stale(), Stale(), True
        self.book.clear_cache()
        stored = ((own.record, own.row) for own in games.stored_games(self.book))
        while batch := list(itertools.islice(stored, 20 * _BULK_GAMES)):
            self._enter(batch)
        for position, analysis in all_analyses(self.book):
            self._attach(position, analysis)
        for _, table in all_depths(self.book):
            self.book.insert("cache_trap_links", links_of(table.line))

    def _enter(self, stored: Sequence[tuple[GameRecord, int]]) -> None:
        paths = self._touch([record for record, _ in stored], 1)
        rows = [
            cache.visit_row(record.started, row, node, visit)
            for (record, row), path in zip(stored, paths, strict=True)
            for _, node, visit in path.visits
        ]
        # In the order of their keys, they touch the fewest pages.
        self.book.insert("cache_links", sorted({link for path in paths for link in path.links}))
        self.book.insert("cache_visits", sorted(rows, key=itemgetter(0)))

    def _touch(self, records: Sequence[GameRecord], times: int) -> list[GamePath]:
        params = self.book.params
        if len(records) >= _BULK_GAMES:
            # It needs numpy, which a playing proxy otherwise does without.
            from uci_proxy.book.learn.bulk_links import all_links

            links = all_links([counted_line(record, params) for record in records])
            paths = [path_of(own, params, ready) for own, ready in zip(records, links, strict=True)]
        else:
            paths = [path_of(record, params) for record in records]
        for record, path in zip(records, paths, strict=True):
            if (surplus := raw_surplus(path.summary)) is not None:
                cache.add_to_par(self.book, path.summary.peers, times, surplus)
            stale = self._stale if record.notes else self._only_results
            for ply, node, _ in path.visits:
                stale.setdefault(node, (ply, set()))[1].add(path.summary.opponent)
        return paths

    def _attach(self, position: int, analysis: Analysis) -> None:
        """Join an analysed position to the graph, for us and for an opponent who moves there."""
        board, ply = analysis.line.board(), len(analysis.line.moves)
        links = [*links_of(analysis.line), *self._onward(board, analysis.search.scores)]
        if board.move_stack:
            # Its siblings may transpose into analysed positions that no stored line reaches so.
            board.pop()
            links += self._onward(board, ())
        self.book.insert("cache_links", links)
        for ours in (True, False):
            self._mark_stale(Node(position, ours), ply)

    def _onward(self, board: chess.Board, analysed: Iterable[str]) -> Iterator[Link]:
        position = position_key(board)
        for text in {*analysed, *imported_at(self.book, position), *theory_at(position)}:
            if move := legal_move(board, text):
                yield Link(position, text, key_after(board, move))

    def _mark_stale(self, node: Node, ply: int) -> set[int]:
        return self._stale.setdefault(node, (ply, set()))[1]
