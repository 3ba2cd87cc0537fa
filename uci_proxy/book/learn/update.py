"""The one way in which a book learns: store a fact, enter it in the graph, and back up."""

import contextlib
import time
from collections.abc import Iterable, Iterator

import chess

from uci_proxy.book.learn.backup import Stale, back_up
from uci_proxy.book.learn.side_searches import foreseen_analysis
from uci_proxy.book.learn.visits import GamePath, Link, links_of, path_of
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


@contextlib.contextmanager
def updating(book: Book) -> Iterator["Update"]:
    """One transaction, so the facts and the cache never disagree."""
    with book.transaction():
        update = Update(book)
        if not book.is_current:
            update.rebuild()
        yield update
        back_up(book, update.stale)


class Update:
    def __init__(self, book: Book) -> None:
        self.book, self.stale = book, Stale()

    def add_game(
        self, record: GameRecord, claim: str | None = None, replaced: str | None = None
    ) -> None:
        """`claim` is the PGN game that settled it, and `replaced` the uid of what it was before."""
        old = self.remove_game(replaced) if replaced else None
        self._enter(record, games.put_game(self.book, record, claim, old))

    def remove_game(self, uid: str) -> StoredGame | None:
        if old := games.find_game(self.book, uid):
            games.delete_game(self.book, old.row)
            path = self._touch(old.record, -1)
            nodes = (node for _, node, _ in path.visits)
            cache.remove_visits(self.book, old.record.started, old.row, nodes)
        return old

    def add_analysis(self, analysis: Analysis) -> bool:
        """False if the book has a larger analysis of that position, and for the stand-in's."""
        position, is_real = (
            position_key(analysis.line.board()),
            analysis.search.engine != STAND_IN_NAME,
        )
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
        self.stale.clear()
        self.book.clear_cache()
        for game in games.stored_games(self.book):
            self._enter(game.record, game.row)
        for position, analysis in all_analyses(self.book):
            self._attach(position, analysis)
        for _, table in all_depths(self.book):
            self.book.insert("cache_trap_links", links_of(table.line))

    def _enter(self, record: GameRecord, row: int) -> None:
        path = self._touch(record, 1)
        self.book.insert("cache_links", path.links)
        rows = (cache.visit_row(record.started, row, *own[1:]) for own in path.visits)
        self.book.insert("cache_visits", rows)

    def _touch(self, record: GameRecord, times: int) -> GamePath:
        path = path_of(record, self.book.params)
        if (surplus := raw_surplus(path.summary)) is not None:
            cache.add_to_par(self.book, path.summary.peers, times, surplus)
        for ply, node, _ in path.visits:
            self._mark_stale(node, ply).add(path.summary.opponent)
        return path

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
        return self.stale.setdefault(node, (ply, set()))[1]
