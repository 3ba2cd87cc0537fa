"""A position's moves with the chance that each is played, for people to read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import chess
import numpy as np

from uci_proxy.book.analyses import scores_at
from uci_proxy.book.depths import depths_at
from uci_proxy.book.evidence import THINKING, Evidence, evidence_at
from uci_proxy.book.marks import notes_at
from uci_proxy.book.occasion import ANYONE, Occasion
from uci_proxy.book.policy import Policy
from uci_proxy.book.posterior import (
    Posterior,
    analysed_prior,
    is_better_to_think,
    posteriors,
    priors,
)
from uci_proxy.book.profiles import opponent_depth
from uci_proxy.book.selection import OutOfBook, candidates
from uci_proxy.book.store import Book
from uci_proxy.book.traps import baits_at, sound_lures, with_traps
from uci_proxy.game.keys import legal_move, position_key
from uci_proxy.stats.swing import distances, swing

_SAMPLES = 40_000


class MoveReport(NamedTuple):
    uci: str
    san: str
    evidence: Evidence
    prior: float | None
    """The score that imported games and weights, or else the choice model, would give it."""
    cp: int | None
    """By the position's analysis."""
    score: float | None
    """The posterior mean; None for a move that takes no part in the choice."""
    interval: tuple[float, float] | None
    """Holds 95% of the posterior."""
    probability: float
    note: str
    swing: float | None
    lure: float | None
    """What the opponent's natural reply is expected to lose; None unless the move is sound."""


class PositionReport(NamedTuple):
    fen: str
    moves: list[MoveReport]
    """Likeliest first."""
    out_of_book: str | None
    analysis_depth: int | None
    thinking: float | None
    """The score that the engine's evaluation promises."""


def _sampled(options: Sequence[Posterior], contempt: float, samples: int) -> np.ndarray:
    draws = np.random.default_rng(0).standard_gamma(options, (samples, len(options), 3))
    return np.asarray((draws[..., 0] + (0.5 + contempt) * draws[..., 1]) / draws.sum(axis=2))


def _interval(posterior: Posterior) -> tuple[float, float]:
    low, high = np.quantile(_sampled([posterior], 0, _SAMPLES), [0.025, 0.975])
    return float(low), float(high)


def chances(options: Sequence[Posterior], policy: Policy, samples: int = _SAMPLES) -> list[float]:
    """How often `selection.pick` takes each option, from many draws at once."""
    if len(options) == 1:
        return [1.0]
    scores = _sampled(options, policy.contempt, samples)
    gaps = scores.max(axis=1, keepdims=True) - scores
    weights = np.maximum(0, 1 - gaps / policy.tolerance) if policy.tolerance else gaps == 0
    return [float(p) for p in (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)]


def chances_by_move(
    book: Book,
    position: int,
    moves: Mapping[str, Evidence],
    policy: Policy,
    samples: int = _SAMPLES,
) -> dict[str, float]:
    """With no game's history to avoid repeating. Empty where the engine would think."""
    known = posteriors(moves, policy.frequency, policy.imported_cap)
    if is_better_to_think(moves, known):
        return {}
    options = list(with_traps(book, position, known, policy).values())
    return dict(zip(known, chances(options, policy, samples), strict=True))


def explain(
    book: Book, board: chess.Board, policy: Policy, opponent: int = ANYONE
) -> PositionReport:
    position = position_key(board)
    found = candidates(book, board, policy, Occasion(opponent))
    playable = {} if isinstance(found, OutOfBook) else dict(found)
    odds = chances(list(playable.values()), policy) if playable else []
    chance = dict(zip(playable, odds, strict=True))
    evidence, notes = evidence_at(book, position, opponent), notes_at(book, position)
    before = priors(evidence, 0, policy.imported_cap)
    after = posteriors(evidence, policy.frequency, policy.imported_cap)
    analysis, table = scores_at(book, position), depths_at(book, position)
    gaps = distances(table.scores) if table else {}
    baits = baits_at(book, position, opponent_depth(book, opponent, policy))
    lures = sound_lures(after, baits, policy.tolerance)
    moves = [
        MoveReport(
            move.uci(),
            board.san(move),
            own,
            prior.score if (prior := before.get(text) or analysed_prior(evidence, text)) else None,
            analysis.cps.get(text) if analysis else None,
            after[text].score if text in after else None,
            _interval(after[text]) if text in after else None,
            chance.get(move, 0.0),
            notes.get(text, ""),
            swing(gaps[text]) if text in gaps else None,
            lures.get(text),
        )
        for text, own in evidence.items()
        if (move := legal_move(board, text))
    ]
    moves.sort(key=lambda report: (-report.probability, -report.evidence.imported.games))
    thinking = evidence.get(THINKING, Evidence()).experience
    return PositionReport(
        board.fen(),
        moves,
        found.reason if isinstance(found, OutOfBook) else None,
        analysis.depth if analysis else None,
        thinking.score if thinking else None,
    )
