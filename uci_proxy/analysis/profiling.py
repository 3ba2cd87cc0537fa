"""From players' moves to their profiles."""

import time
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from uci_proxy.analysis.survey import Survey
from uci_proxy.analysis.turns import Turn
from uci_proxy.book.model.context import name_id
from uci_proxy.book.storage.profiles import StoredProfile, all_profiles, put_profiles
from uci_proxy.book.storage.store import Book
from uci_proxy.errors import UserError
from uci_proxy.game.depth_table import DepthTable
from uci_proxy.game.line import Line
from uci_proxy.stats.curve import USUAL_SLOPE
from uci_proxy.stats.satisficing import LEAST_GAMES, Choice, Profile, profile_of, slope_of
from uci_proxy.stats.swing import distances

EVERYONE = "All players"


class Findings(NamedTuple):
    engine: str
    depth: int
    slope: float
    """The one scale on which all distances are taken, so that the profiles compare."""
    slope_source: str
    """`given`, `fitted` or `usual`."""
    profiles: list[Profile]


def by_player(turns: Sequence[Turn], is_named: bool) -> dict[str, list[Turn]]:
    """Unless they were named, players with few games appear only among everyone."""
    spellings: dict[tuple[str, ...], str] = {}
    groups: dict[str, list[Turn]] = {}
    for turn in turns:
        name = spellings.setdefault(tuple(turn.player.casefold().split()), turn.player)
        groups.setdefault(name, []).append(turn)
    if is_named or len(groups) == 1:
        return groups
    games = {name: len({turn.game for turn in own}) for name, own in groups.items()}
    regulars = sorted((n for n in groups if games[n] >= LEAST_GAMES), key=lambda n: (-games[n], n))
    shown = {name: groups[name] for name in regulars if name not in ("?", EVERYONE)}
    return shown | {EVERYONE: list(turns)}


def by_band(turns: Sequence[Turn], width: int) -> dict[str, list[Turn]]:
    groups: dict[int, list[Turn]] = {}
    for turn in turns:
        groups.setdefault((turn.rating or 0) // width * width, []).append(turn)
    return {f"{low}-{low + width - 1}": groups[low] for low in sorted(groups)}


def findings(groups: dict[str, list[Turn]], survey: Survey, slope: float | None) -> Findings:
    turns_at: dict[Line, list[Turn]] = {}
    for turn in dict.fromkeys(turn for own in groups.values() for turn in own):
        turns_at.setdefault(turn.position, []).append(turn)
    source = "given"
    if not slope:
        # The tables are too many to keep, so they are read from the cache once more.
        seen = [
            Choice(turn.game, turn.move_number, _best(table), turn.points, (), (), ())
            for table in survey.tables(turns_at)
            for turn in turns_at[table.line]
        ]
        fitted = slope_of(sorted(seen, key=lambda choice: (*choice[:3], choice.points or 0)))
        is_clear = fitted and fitted.low > 0
        slope, source = (fitted.value, "fitted") if fitted and is_clear else (USUAL_SLOPE, "usual")
    engine, choices = "", dict[Turn, Choice]()
    for table in survey.tables(turns_at):
        engine = table.engine
        choices.update(_choices(table, turns_at[table.line], slope))
    profiles = [profile_of(name, [choices[t] for t in own]) for name, own in groups.items()]
    return Findings(engine, survey.depth, slope, source, profiles)


def _best(table: DepthTable) -> int:
    return next(iter(table.scores.values()))[-1]


def _choices(table: DepthTable, turns: list[Turn], slope: float) -> Iterator[tuple[Turn, Choice]]:
    gaps = distances(table.scores, slope)
    best = array("d", next(iter(gaps.values())))
    for turn in turns:
        played = array("d", gaps[turn.move])
        finals = array("d", [played[-1], *(own[-1] for m, own in gaps.items() if m != turn.move)])
        yield (
            turn,
            Choice(turn.game, turn.move_number, _best(table), turn.points, played, best, finals),
        )


def store(path: Path, found: Findings) -> list[str]:
    """Keep each player's depth in a book. Says what has changed."""
    # Curves that never cross have done so before depth 1.
    stored = [
        StoredProfile(own.name, (own.crossing.depth or [1.0])[0], own.games, time.time())
        for own in found.profiles
        if own.crossing.played and own.name not in ("?", EVERYONE)
    ]
    if not stored:
        raise UserError(f"no player has a depth, so {path} is unchanged. Give more games.")
    with Book.write(path) as book, book.transaction():
        before = {name_id(old.name): f" (it was {old.depth:.1f})" for old in all_profiles(book)}
        put_profiles(book, stored)
    return [
        f"{own.name}: depth {own.depth:.1f}{before.get(name_id(own.name), '')}" for own in stored
    ]
