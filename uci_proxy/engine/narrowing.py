"""Keep an engine's search away from some moves, alike under a host and in our own matches.

`searchmoves` does it for most engines. Others ignore that, so the search is also widened by MultiPV
until it must show one of the other moves.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import chess

from uci_proxy.game.keys import legal_move
from uci_proxy.game.search import encode_score
from uci_proxy.stats.curve import USUAL_SLOPE, expected_score
from uci_proxy.uci.leela import as_centipawns
from uci_proxy.uci.lines import final_evaluation, parse_variation
from uci_proxy.uci.options import Handshake

_RANK = re.compile(r"\smultipv\s+\d+")


class Narrowing(NamedTuple):
    allowed: tuple[str, ...]
    bars: dict[str, float]
    """For each avoided move, the score that another must reach to take its place."""
    lines: int

    @classmethod
    def of(
        cls, board: chess.Board, avoided: Iterable[tuple[str, float]], engine: Handshake
    ) -> Self | None:
        """None if there is nothing to avoid, or nothing else to play."""
        bars = {move.uci(): bar for text, bar in avoided if (move := legal_move(board, text))}
        legal = (move.uci() for move in board.legal_moves) if bars else ()
        allowed = tuple(move for move in legal if move not in bars)
        return cls(allowed, bars, min(len(bars) + 1, engine.most_lines)) if allowed else None

    def go_line(self, go: str) -> str:
        return f"{go} searchmoves {' '.join(self.allowed)}"

    def outcome(
        self, best: str, infos: Sequence[str], score_type: str = ""
    ) -> tuple[str, list[str]]:
        """The move to play, and the lines about it as a search for one variation gives them."""
        variations = [(line, own) for line in infos if (own := parse_variation(line))]
        latest = {own.rank: own.move for _, own in variations}
        ranked = (best, *(latest[rank] for rank in sorted(latest)))
        move = next((own for own in ranked if own in self.allowed), best)
        lines = [_RANK.sub("", line) for line, own in variations if own.move == move]
        cp, mate, *_ = final_evaluation(lines)
        score = encode_score(cp and as_centipawns(cp, score_type), mate)
        avoided = max(self.bars, key=self.bars.__getitem__)
        if score is not None and expected_score(score, USUAL_SLOPE) < self.bars[avoided]:
            return avoided, []
        return move, lines or list(infos)
