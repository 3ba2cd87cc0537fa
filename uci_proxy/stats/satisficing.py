"""A player's profile from the choices that they made. docs/depth.md has the definitions."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uci_proxy.stats.bootstrap import Figure, resampled_means
from uci_proxy.stats.fitting import fit_skill, fit_slope
from uci_proxy.stats.swing import satisficing_depth

LEAST_ERRORS = 30
LEAST_GAMES = 5
"""With fewer, resampling games says nothing."""
LEAST_CURVE_GAMES = 20
LOPSIDED_CP = 300
"""Beyond it players no longer try for the best move."""
PHASES = ((9, 25), (26, 40))
_CURVE_CP = 1000
_SWING_EDGES = (-math.inf, 0.0, 0.05, 0.15, 0.4, math.inf)
_LEAST_IN_BIN = 10


class Choice(NamedTuple):
    game: int
    move_number: int
    cp: int
    """Of the best move, at the last depth."""
    points: float | None
    """The player's in that game; None if the result says nothing about the play."""
    played: Sequence[float]
    best: Sequence[float]
    """The distances, at each depth, of the move that was played and of the finally best one."""
    gaps: Sequence[float]
    """Of every legal move at the last depth, the played one first."""


class Crossing(NamedTuple):
    errors: int
    """Played moves that swing down."""
    played: list[Figure]
    best: list[Figure]
    """The mean distances by depth, over those errors."""
    depth: Figure | None
    why_not: str | None


class SwingBin(NamedTuple):
    above: float
    up_to: float
    positions: int
    found: Figure | None
    """How often the best move was played."""


class Profile(NamedTuple):
    name: str
    games: int
    positions: int
    slope: Figure | None
    sensitivity: Figure | None
    consistency: Figure | None
    mean_loss: Figure | None
    """A move's. Sensitivity and consistency trade off, so neither ranks players alone."""
    last_best_at: Figure | None
    """The mean of the single moves' depths of satisficing. It needs no crossing."""
    crossing: Crossing
    phases: dict[str, Crossing]
    by_swing: list[SwingBin]
    notes: list[str]
    """Why a figure is missing."""


def _games(choices: Sequence[Choice]) -> np.ndarray:
    return np.array([choice.game for choice in choices])


def _count_games(choices: Sequence[Choice]) -> int:
    return len({choice.game for choice in choices})


def slope_of(choices: Sequence[Choice]) -> Figure | None:
    scored = [c for c in choices if c.points is not None and abs(c.cp) <= _CURVE_CP]
    if _count_games(scored) < LEAST_CURVE_GAMES or len({c.points for c in scored}) < 2:
        return None
    cps, points = np.array([(choice.cp, choice.points) for choice in scored], float).T
    return fit_slope(cps, points, _games(scored))


def _shortage(errors: Sequence[Choice], kind: str) -> str | None:
    if len(errors) >= LEAST_ERRORS and _count_games(errors) >= LEAST_GAMES:
        return None
    return (
        f"too few {kind}: {len(errors)} in {_count_games(errors)} of the games, "
        f"where {LEAST_ERRORS} in {LEAST_GAMES} are needed"
    )


def crossing_depths(leads: np.ndarray) -> np.ndarray:
    """For each row, where it last rises through 0, counted from 1; 1 if it is never below."""
    below = leads < 0
    last = np.where(below.any(axis=1), leads.shape[1] - 1 - below[:, ::-1].argmax(axis=1), -1)
    rows = np.arange(len(leads))
    before, after = leads[rows, last], leads[rows, np.minimum(last + 1, leads.shape[1] - 1)]
    return np.where(last < 0, 1.0, last + 1 - before / np.maximum(after - before, 1e-12))


def crossing_of(choices: Sequence[Choice]) -> Crossing:
    errors = [c for c in choices if sum(c.played) < len(c.played) * c.played[-1] - 1e-9]
    if shortage := _shortage(errors, "errors that swing down"):
        return Crossing(len(errors), [], [], None, shortage)
    means = resampled_means(_games(errors), np.array([[*c.played, *c.best] for c in errors]))
    played, best = np.hsplit(means, 2)
    curves = list(map(Figure.of, played.T)), list(map(Figure.of, best.T))
    if (played[0] >= best[0]).all():
        why_not = "the curves do not cross: on average these errors show even at depth 1"
        return Crossing(len(errors), *curves, None, why_not)
    return Crossing(len(errors), *curves, Figure.of(crossing_depths(played - best)), None)


def _last_best_at(choices: Sequence[Choice]) -> Figure | None:
    errors = [choice for choice in choices if satisficing_depth(choice.played)]
    if _shortage(errors, ""):
        return None
    depths = np.array([satisficing_depth(choice.played) for choice in errors], float)
    return Figure.of(resampled_means(_games(errors), depths)[:, 0])


def _by_swing(choices: Sequence[Choice]) -> list[SwingBin]:
    bins = []
    for above, up_to in itertools.pairwise(_SWING_EDGES):
        inside = [choice for choice in choices if above < sum(choice.best) <= up_to]
        found = None
        if len(inside) >= _LEAST_IN_BIN and _count_games(inside) >= LEAST_GAMES:
            hits = np.array([not choice.played[-1] for choice in inside], float)
            found = _share(resampled_means(_games(inside), hits)[:, 0], len(inside))
        bins.append(SwingBin(above, up_to, len(inside), found))
    return bins


def _share(shares: np.ndarray, count: int) -> Figure:
    """Resampling all hits, or all misses, would claim certainty; the rule of three does not."""
    value, low, high = Figure.of(shares)
    return Figure(value, min(low, 1 - 3 / count), max(high, 3 / count))


def profile_of(name: str, choices: Sequence[Choice]) -> Profile:
    contested = [choice for choice in choices if abs(choice.cp) <= LOPSIDED_CP]
    slope, crossing, notes = slope_of(choices), crossing_of(contested), []
    if not slope:
        notes.append(f"No value-to-score curve: it needs {LEAST_CURVE_GAMES} games, with upsets.")
    shortage = _shortage([choice for choice in contested if choice.played[-1]], "errors")
    skill = None if shortage else fit_skill([c.gaps for c in contested], _games(contested))
    if not skill:
        notes.append(f"No sensitivity or consistency: {shortage or 'the model does not fit'}.")
    if crossing.why_not:
        notes.append(f"No depth: {crossing.why_not}.")
    phases = {
        f"{first}-{last}": crossing_of([c for c in contested if first <= c.move_number <= last])
        for first, last in PHASES
    }
    for moves, own in phases.items() if crossing.depth else ():
        notes += [f"No depth for moves {moves}: {own.why_not}."] * (not own.depth)
    sensitivity, consistency = skill or (None, None)
    losses = np.array([choice.played[-1] for choice in contested])
    loss = None if shortage else Figure.of(resampled_means(_games(contested), losses)[:, 0])
    sizes, fits = (_count_games(choices), len(contested)), (slope, sensitivity, consistency, loss)
    depths = _last_best_at(contested), crossing
    return Profile(name, *sizes, *fits, *depths, phases, _by_swing(contested), notes)
