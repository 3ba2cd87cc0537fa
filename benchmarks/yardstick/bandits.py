"""Textbook learners on results alone, choosing among the starter book's moves."""

import contextlib
import math
import random
from collections import defaultdict

from bench import ADJUDICATION, LIMITS, VARIETY_PLIES

from uci_proxy.book.choose.selection import candidates
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import OutOfBook
from uci_proxy.book.storage.store import Book
from uci_proxy.engine.spec import Engine
from uci_proxy.engine.start import start_engine
from uci_proxy.folders import starter_book
from uci_proxy.game.keys import legal_move, position_key
from uci_proxy.match.game import Brief, Seat, play_game
from uci_proxy.stats.sample import Sample, estimate

_BLOCKS = 4


def _thompson(points, games, _total, rng, _is_learning):
    return rng.betavariate(1 + points, 1 + games - points)


def _ucb1(points, games, total, rng, is_learning):
    """Frozen, it plays the move that it has played most, as is usual."""
    if not is_learning:
        return games + rng.random()
    return points / games + math.sqrt(2 * math.log(total) / games) if games else 99 + rng.random()


RULES = {"Thompson on results": _thompson, "UCB1": _ucb1}


class BanditSeat:
    def __init__(self, engine, book, rule):
        self.engine, self.depth, self.odds, self.is_learning = engine, 0, 1.0, True
        self._book, self._rule = book, rule
        self._records = defaultdict(lambda: [0.0, 0])
        self._chosen = []

    def book_move(self, board, _effort, rng):
        found = candidates(self._book, board, Policy())
        if isinstance(found, OutOfBook):
            return None
        moves = (legal_move(board, text) for text in found)
        records = {move: self._records[position_key(board), move] for move in moves}
        total = sum(games for _, games in records.values())
        move = max(records, key=lambda m: self._rule(*records[m], total, rng, self.is_learning))
        self._chosen.append(records[move])
        return move

    def end_game(self, half_points):
        for record in self._chosen if self.is_learning else ():
            record[:] = record[0] + half_points / 2, record[1] + 1
        self._chosen = []


def learn_and_test(rule, engine, opposing_book, games):
    """By games learned. A game scores before it is learned from, so each block is a fair test."""
    rng = random.Random()
    with contextlib.ExitStack() as stack:
        ours, theirs = (
            stack.enter_context(start_engine(Engine(engine), LIMITS.watchdog)) for _ in "ab"
        )
        bandit = BanditSeat(ours, stack.enter_context(Book.read(starter_book())), RULES[rule])
        opponent = Seat(theirs, opposing_book and stack.enter_context(Book.read(opposing_book)))
        block = games // _BLOCKS
        figures = {
            number * block + block // 2: _match(bandit, opponent, block, rng)
            for number in range(_BLOCKS)
        }
        bandit.is_learning = False
        return figures | {games: _match(bandit, opponent, games, rng)}


def _match(bandit, opponent, games, rng):
    pairs, lines = [0] * 5, set()
    for _ in range(games // 2):
        points = 0
        for seats in ((bandit, opponent), (opponent, bandit)):
            for seat in seats:
                seat.engine.new_game()
            played = play_game(seats, LIMITS, ADJUDICATION, rng, Brief())
            half_points = played.verdict.result.half_points(seats[0] is bandit)
            bandit.end_game(half_points)
            points += half_points
            lines.add(played.line.moves[:VARIETY_PLIES])
        pairs[points] += 1
    found = estimate(Sample.of(pairs).summary)
    size = {"counted_games": 2 * sum(pairs), "lines": len(lines)}
    return {"elo": found.elo, "elo_error": found.elo_error, **size}
