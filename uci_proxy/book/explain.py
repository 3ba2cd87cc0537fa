"""A position's moves with the chance that each is played, for people to read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import chess
import numpy as np

from uci_proxy.book.evidence import Evidence, evidence_at
from uci_proxy.book.marks import notes_at
from uci_proxy.book.policy import Policy
from uci_proxy.book.posterior import Posterior, is_better_to_think, posteriors
from uci_proxy.book.selection import OutOfBook, candidates
from uci_proxy.book.store import Book
from uci_proxy.game.keys import legal_move, position_key

_SAMPLES = 40_000


class MoveReport(NamedTuple):
    uci: str
    san: str
    evidence: Evidence
    score: float | None
    """The expected score; None for a move that cannot be chosen."""
    probability: float
    note: str


class PositionReport(NamedTuple):
    fen: str
    moves: list[MoveReport]
    """Likeliest first."""
    out_of_book: str | None


def chances(options: Sequence[Posterior], policy: Policy, samples: int = _SAMPLES) -> list[float]:
    """How often `selection.pick` takes each option, from many draws at once."""
    if len(options) == 1:
        return [1.0]
    draws = np.random.default_rng(0).standard_gamma(options, (samples, len(options), 3))
    scores = (draws[..., 0] + (0.5 + policy.contempt) * draws[..., 1]) / draws.sum(axis=2)
    gaps = scores.max(axis=1, keepdims=True) - scores
    weights = np.maximum(0, 1 - gaps / policy.tolerance) if policy.tolerance else gaps == 0
    return [float(p) for p in (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)]


def chances_by_move(
    moves: Mapping[str, Evidence], policy: Policy, samples: int = _SAMPLES
) -> dict[str, float]:
    """With no game's history to avoid repeating. Empty where the engine would think."""
    known = posteriors(moves, policy.frequency, policy.imported_cap)
    if is_better_to_think(moves, known):
        return {}
    return dict(zip(known, chances(list(known.values()), policy, samples), strict=True))


def explain(book: Book, board: chess.Board, policy: Policy) -> PositionReport:
    found = candidates(book, board, policy)
    playable = {} if isinstance(found, OutOfBook) else dict(found)
    odds = chances(list(playable.values()), policy) if playable else []
    chance = dict(zip(playable, odds, strict=True))
    notes = notes_at(book, position_key(board))
    moves = [
        MoveReport(
            move.uci(),
            board.san(move),
            evidence,
            playable[move].score if move in playable else None,
            chance.get(move, 0.0),
            notes.get(text, ""),
        )
        for text, evidence in evidence_at(book, position_key(board)).items()
        if (move := legal_move(board, text))
    ]
    moves.sort(key=lambda report: (-report.probability, -report.evidence.imported.games))
    return PositionReport(
        board.fen(), moves, found.reason if isinstance(found, OutOfBook) else None
    )
