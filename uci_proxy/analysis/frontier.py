"""Find the positions where analysis would pay most."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import chess

from uci_proxy.analysis.priority import REPLY_LINES, Searched, need, reply_need, urgency_in_book
from uci_proxy.book.choose.predicting import ExpectedOpponent
from uci_proxy.book.choose.selection import weighed_moves
from uci_proxy.book.choose.usual import Opponent, opponent_of
from uci_proxy.book.choose.walking import Arrival, Start, best_first
from uci_proxy.book.model.choice import OutOfBook, admitted, playable
from uci_proxy.book.model.context import ANY_CONTEXT, ANYONE, Context
from uci_proxy.book.model.evidence import Evidence
from uci_proxy.book.model.losses import lesson_of
from uci_proxy.book.model.params import GROWTH
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.replies import Shares, mixed
from uci_proxy.book.model.sampling import rough_chances
from uci_proxy.book.model.searches import is_decided
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.depth_tables import depths_at
from uci_proxy.book.storage.engines import node_share
from uci_proxy.book.storage.games import latest_games
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import move_key
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord

USUAL_TABLE_DEPTH = 12
_LATEST_GAMES = 40
_MOST_POSITIONS = 200_000
_TRAP_WIDTH = 6


class Target(NamedTuple):
    line: Line
    nodes: int
    lines: int
    depth: int = 0
    """If set, the values at every depth up to this one are wanted."""
    moves: tuple[str, ...] = ()
    """If set, only these may enter the book."""


class Focus(NamedTuple):
    nodes: int
    """Of a position's first analysis; with 0, `grow` sizes it for the context."""
    policy: Policy = Policy()
    root: Line | None = None
    table_depth: int = 0
    """If set, the opponent's positions get values by depth, up to this one."""
    is_only_traps: bool = False
    """Our own positions then get no analysis, so the book gains no moves."""
    engine: str = ""
    most_lines: int = REPLY_LINES
    """The engine that analyses, and the lines that it can give."""
    color: chess.Color | None = None
    opponents: Sequence[Opponent] = (Opponent(),)
    context: Context = ANY_CONTEXT
    """Of the games to come. Lines end where the book has no move that it would play in them."""
    keeps_moves: bool = False
    """Where the book has imported or preferred moves, it gains no others."""


def targets(
    book: Book, focus: Focus, limit: int, after: Sequence[GameRecord] | None = None
) -> list[Target]:
    """Most needed first: how often games come there, for either colour, times the urgency.

    With `after`, only those that follow from where these games left the book, whoever they met.
    """
    priorities, found = defaultdict[tuple[int, int], float](float), dict[tuple[int, int], Target]()
    games = latest_games(book, _LATEST_GAMES) if after is None else after
    named = {own.id for own in focus.opponents}
    for opponent in focus.opponents:
        own = [g for g in games if opponent.id == (opponent_of(g) in named) * opponent_of(g)]
        starts = [*_exits_of(own), *(opponent.starts if after is None else ())]
        if focus.root and after is None:
            starts = [(1.0, focus.root, color) for color in chess.COLORS]
        share = opponent.share if after is None else 1.0
        walk = _Walk(book, focus, opponent.id, math.ceil(limit * share))
        wanted = [own for own in starts if focus.color in (None, own[2])]
        for position, priority, target in walk.needs(wanted):
            priorities[position, target.depth] += share * priority
            found.setdefault((position, target.depth), target)
    return [found[key] for key in heapq.nlargest(limit, priorities, priorities.__getitem__)]


class _Walk:
    def __init__(self, book: Book, focus: Focus, opponent: int, limit: int) -> None:
        self._book, self._focus, self._limit = book, focus, limit
        self._context = focus.context._replace(opponent=opponent)
        self._opponent = ExpectedOpponent(book, focus.policy, self._context)
        self._highest: list[float] = []
        self._is_stranger = opponent == ANYONE
        self._moves: Mapping[str, Evidence] = {}
        """Of the position that the walk is at."""

    @property
    def _least_reach(self) -> float:
        """No position with less can make the list."""
        return self._highest[0] if len(self._highest) == self._limit else 0.0

    def needs(self, starts: list[Start]) -> Iterator[tuple[int, float, Target]]:
        policy = self._focus.policy
        for here in itertools.islice(
            best_first(starts, self._shares, policy.depth), _MOST_POSITIONS
        ):
            if here.reach < self._least_reach:
                break
            self._moves = weighed_moves(self._book, here.board, policy, self._context)
            if here.board.ply() < policy.depth and any(here.board.legal_moves):
                target, urgency = self._target(here)
                if priority := here.reach * urgency:
                    yield here.position, priority, target
                if priority and here.is_new:
                    is_full = len(self._highest) == self._limit
                    (heapq.heappushpop if is_full else heapq.heappush)(self._highest, priority)

    def _target(self, here: Arrival) -> tuple[Target, float]:
        """With its urgency."""
        book, focus, kept = self._book, self._focus, self._kept_moves()
        if focus.table_depth and not here.ours:
            table = depths_at(book, here.position)
            is_wanted = not table or table.depth < focus.table_depth
            return Target(here.line, focus.nodes, _TRAP_WIDTH, focus.table_depth), float(is_wanted)
        searched = Searched.of(self._moves, analysis_at(book, here.position), focus.engine)
        if here.ours:
            # A trap needs several sound moves to choose from.
            lines = 1 + sum(here.reach >= share for share in GROWTH.variety_reaches)
            lines = REPLY_LINES if focus.table_depth else lines
            nodes, lines, urgency = need(self._moves, searched, focus.nodes, lines)
            if self._context.nodes and (choices := self._choices(here)):
                played = self._moves[max(choices, key=choices.__getitem__)]
                base = node_share(focus.engine) * focus.nodes
                urgency = min(urgency, urgency_in_book(played, base))
        else:
            legal = itertools.islice(here.board.legal_moves, min(focus.most_lines, REPLY_LINES))
            nodes, lines, urgency = reply_need(searched, focus.nodes, len(list(legal)))
        is_wanted = not focus.is_only_traps and (here.ours or not kept)
        return Target(here.line, nodes, lines, moves=kept), urgency * is_wanted

    def _kept_moves(self) -> tuple[str, ...]:
        if not self._focus.keeps_moves:
            return ()
        known = admitted(self._moves, self._focus.policy, self._context).values
        return tuple(move for move, value in known.items() if value.prior)

    def _shares(self, here: Arrival) -> Shares:
        if is_decided(admitted(self._moves, self._focus.policy, self._context).thinking):
            return {}
        shares, least = (self._choices if here.ours else self._replies)(here), self._least_reach
        return {move: share for move, share in shares.items() if here.reach * share > least}

    def _choices(self, here: Arrival) -> Shares:
        moves = {move: self._moves[move] for move in self._kept_moves()} or self._moves
        policy = self._focus.policy._replace(frequency=0)
        known = playable(moves, policy, self._opponent.context_at(here))
        if isinstance(known, OutOfBook):
            return {}
        if not self._is_stranger:
            # Each halving of our choices gives about one more move for the same work.
            return {max(known, key=lambda move: known[move].score): 1.0}
        # Where many games come, analysis may show a neglected move to be best.
        power = 0.5 if here.reach >= GROWTH.variety_reaches[-1] else 1
        return mixed((1, {move: share**power for move, share in rough_chances(known).items()}))

    def _replies(self, here: Arrival) -> Shares:
        shares = self._opponent.replies(here)
        if self._is_stranger and here.reach * GROWTH.unforeseen_reply > self._least_reach:
            for text in (move_key(here.board, move) for move in here.board.legal_moves):
                shares[text] = max(shares.get(text, 0.0), GROWTH.unforeseen_reply)
        return shares


def _exits_of(records: Iterable[GameRecord]) -> list[Start]:
    """Where these games, newest first, left the book or turned. Its choices may now avoid them."""
    starts = []
    for age, record in enumerate(records, 1):
        lesson = lesson_of(record)
        reach = GROWTH.lost_game_reach ** (1 if any(lesson) else 2) / math.sqrt(age)
        thought = min((ply for ply, note in record.notes.items() if not note.book), default=None)
        plies = () if thought is None or record.weakened else {thought, thought - 2, *lesson.turn}
        starts += [
            (reach, record.line.cut(ply), record.color) for ply in plies if ply in record.notes
        ]
    return starts
