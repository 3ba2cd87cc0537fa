"""A table that the terminal and a page show alike."""

from collections.abc import Sequence
from typing import NamedTuple

import chess

from uci_proxy.book.tools.breakdown import Figures, Group


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    """One that begins with > is of numbers."""
    rows: Sequence[Sequence[object]]


def breakdown_table(subject: str, groups: Sequence[Group]) -> Table:
    """A row for each colour that was played."""
    has_standings = any(group.overall.standings.games for group in groups)
    headings = [subject, "We are", ">Games", ">Results", *[">Standings"] * has_standings]
    rows = [
        [group.title, chess.COLOR_NAMES[color].title(), *_cells(own, has_standings)]
        for group in groups
        for color, own in group.by_color.items()
        if own.games
    ]
    return Table(f"By {subject.lower()}", [*headings, ">Score, 95%", ">Trend", ">Exit, cp"], rows)


def _cells(own: Figures, has_standings: bool) -> list[object]:
    score, trend = own.score, own.trend
    results, standings = (
        "+{} ={} -{}".format(*t) * bool(t.games) for t in (own.results, own.standings)
    )
    return [
        own.games,
        results + f" ({own.forfeits} by forfeit)" * bool(own.forfeits),
        *[standings] * has_standings,
        f"{score.value:.0%} ({score.low:.0%} to {score.high:.0%})" if score else "",
        f"{trend.value:+.0%} ({trend.low:+.0%} to {trend.high:+.0%})" if trend else "",
        "" if own.exit_cp is None else f"{own.exit_cp:+.0f}",
    ]
