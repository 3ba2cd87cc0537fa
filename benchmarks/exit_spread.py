"""How much one game tells about an early move, from the yardstick's games against no book.

python benchmarks/exit_spread.py FOLDER/fresh-a.pgn
"""

import statistics
import sys
from collections import defaultdict
from pathlib import Path

import chess
from yardstick import COMMENT, OURS, games_in

from uci_proxy.book.storage.evidence import evidence_at
from uci_proxy.book.storage.store import Book
from uci_proxy.folders import starter_book
from uci_proxy.game.keys import move_key, position_key
from uci_proxy.stats.curve import expected_score

PLIES, LEAST_GAMES = 6, 5


def surpluses(pgn, book):
    """Each early book move's exit and lead in one game, less what the book expects."""
    for game, raw in games_in(pgn):
        [color], board = game.side_of(OURS), chess.Board()
        ours = COMMENT.findall(raw.movetext)[int(not color) :: 2]
        from_book = [b"/0 " in own for own in ours[:20]]
        last = max(n for n, own in enumerate(from_book) if own)
        pawns = b"".join(ours[last + book.params.kept_searches :][:1]).partition(b"/")[0]
        if not pawns or b"M" in pawns:
            continue
        score = expected_score(100 * float(pawns), book.params.slope)
        for ply, san in enumerate(game.sans[:PLIES]):
            move, position = board.parse_san(san), position_key(board)
            own = evidence_at(book, position).get(text := move_key(board, move))
            if board.turn == color and from_book[ply // 2] and own and own.stats:
                lead = sum(from_book[ply // 2 + 1 :]) - own.stats.lead_on_thinker
                yield position, text, {"exit": score - own.stats.backed_up, "lead": lead}
            board.push(move)


def variances(positions):
    """Within one move's games, and between the true means of a position's moves."""
    within, between = [], []
    for moves in positions:
        samples = [own for own in moves.values() if len(own) >= LEAST_GAMES]
        within += [statistics.variance(own) for own in samples for _ in own]
        if len(samples) > 1:
            luck = statistics.fmean(statistics.variance(own) / len(own) for own in samples)
            seen = statistics.variance(map(statistics.fmean, samples))
            between += [seen - luck] * (len(samples) - 1)
    return statistics.fmean(within), statistics.fmean(between)


def main(pgn):
    found = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    with Book.read(starter_book()) as book:
        for position, move, values in surpluses(Path(pgn), book):
            for name, value in values.items():
                found[name][position][move].append(value)
    for name, positions in found.items():
        within, between = variances(positions.values())
        print(
            f"{name}: games differ by {within**0.5:.3f} and moves by {max(between, 0) ** 0.5:.3f},"
            f" so {within / between:.0f} games count half"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
