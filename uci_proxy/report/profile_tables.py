"""Profiles in words and rows, for the terminal and for pages alike."""

import math

from uci_proxy.analysis.profiling import Findings
from uci_proxy.report.tables import Table
from uci_proxy.stats.bootstrap import Figure
from uci_proxy.stats.satisficing import Profile, SwingBin


def _text(figure: Figure | None, digits: int, scale: float = 1) -> str:
    if not figure:
        return "-"
    value, low, high = (f"{scale * number:.{digits}f}" for number in figure)
    return f"{value} ({low} to {high})"


def _depths(profile: Profile) -> list[str]:
    crossings = [own.depth for own in (profile.crossing, *profile.phases.values())]
    return [_text(depth, 1) for depth in (*crossings, profile.last_best_at)]


def _parameters(profile: Profile) -> list[str]:
    return [
        _text(profile.mean_loss, 1, 100),
        _text(profile.sensitivity, 3),
        _text(profile.consistency, 2),
        _text(profile.slope, 2, 100),
    ]


def bin_name(found: SwingBin) -> str:
    if math.isinf(found.above):
        return "0"
    return f"over {found.above:g}" if math.isinf(found.up_to) else f"to {found.up_to:g}"


def method(found: Findings) -> str:
    return (
        f"{found.engine} to depth {found.depth}. Distances are in expected score, under the "
        f"{found.slope_source} slope {found.slope:.4f}. Intervals are 95%, from resampling games."
    )


def tables(found: Findings) -> list[Table]:
    profiles, first = found.profiles, found.profiles[0]
    phases = [f">Moves {moves}" for moves in first.phases]
    return [
        Table(
            "Depth of satisficing",
            ["Player", ">Games", ">Errors", ">Crossing", *phases, ">Errors last best at"],
            [[p.name, p.games, p.crossing.errors, *_depths(p)] for p in profiles],
        ),
        Table(
            "Skill: a lower sensitivity and a higher consistency are stronger",
            [
                "Player",
                ">Positions",
                ">Mean loss, %",
                ">Sensitivity",
                ">Consistency",
                ">Curve's slope, per pawn",
            ],
            [[p.name, p.positions, *_parameters(p)] for p in profiles],
        ),
        Table(
            "Best move found, per cent, by its swing: the higher, the later it shows",
            ["Player", *(f">Swing {bin_name(own)}" for own in first.by_swing)],
            [[p.name, *(_text(own.found, 0, 100) for own in p.by_swing)] for p in profiles],
        ),
    ]


def notes(found: Findings) -> list[str]:
    return [f"{profile.name}: {note}" for profile in found.profiles for note in profile.notes]
