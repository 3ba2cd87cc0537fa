"""How well a book predicts one opponent's replies in later games, by each number of the prediction.

python benchmarks/met_replies.py BOOK.sqlite NAME LATER.pgn

The book has learned from games against that opponent. The PGN is a test of `overnight.py`.
"""

import math
import statistics
import sys
from pathlib import Path
from unittest import mock

from beside import UNSEARCHED
from yardstick import COMMENT, OURS, games_in

from uci_proxy.book.choose.predicting import prediction_at
from uci_proxy.book.learn.current import read_current
from uci_proxy.book.model import replies
from uci_proxy.book.model.context import name_id
from uci_proxy.book.model.params import GROWTH
from uci_proxy.book.storage.moves import listed_at
from uci_proxy.book.storage.visits import met_replies
from uci_proxy.game.keys import keys_after, move_key, position_key

GAMES, POWERS = (0.1, 0.25, 0.5, 1, 2, 4), (0.3, 0.5, 0.7, 1)


def replies_in(pgn):
    """To our book moves: the position, the move, and whether it came from a book."""
    for game, raw in games_in(pgn):
        [color], line = game.side_of(OURS), game.line()
        booked = [bool(UNSEARCHED.search(own)) for own in COMMENT.findall(raw.movetext)]
        for ply in range(int(color), len(booked), 2):
            if ply and not booked[ply - 1]:
                break
            move = (after := line.board(ply + 1)).pop()
            yield after, move_key(after, move), booked[ply]


def bits(cases, **numbers):
    with mock.patch.object(replies, "GROWTH", GROWTH._replace(**numbers)):
        chances = [own.of_opponent(met, None).shares().get(move, 0) for own, met, move in cases]
    return statistics.fmean(-math.log2(max(own, GROWTH.unforeseen_reply)) for own in chances)


def main(path, name, pgn):
    cases, foreseen = {}, {}
    with read_current(Path(path)) as book:
        for board, move, is_booked in replies_in(Path(pgn)):
            general = prediction_at(book, key := position_key(board), listed_at(book, key))
            met = met_replies(book, key, name_id(name))
            kind = "from its book" if is_booked else "by thinking"
            if met or is_booked:
                unsearched = ", unsearched" * (not is_booked and not general.by_thinking)
                cases.setdefault(kind + unsearched, []).append((general, met, move))
            answered = (move_key(board, m) for m, k in keys_after(board) if listed_at(book, k))
            if not met and (known := [*general.shares(), *answered]):
                kind = kind if general.shares() else "with answers but no prediction"
                foreseen.setdefault(kind, []).append(move in known)
    for kind, hits in foreseen.items():
        print(f"New positions, {kind}: {statistics.fmean(hits):.1%} of {len(hits)} were foreseen")
    for kind, own in sorted(cases.items()):
        print(f"Bits for each of {len(own)} replies {kind}")
        for games in GAMES:
            numbers = {"opponent_games": games, "unsearched_games": games}
            print(f"  {games} games: {bits(own, **numbers):.2f}")
        for power in POWERS if kind == "from its book" else ():
            print(f"  power {power}: {bits(own, theory_power=power):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
