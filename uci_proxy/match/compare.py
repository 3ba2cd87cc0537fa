"""Is book A stronger than book B?"""

import contextlib
import hashlib
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from uci_proxy.match.census import Census
from uci_proxy.match.coordinator import Coordinator, Logistics
from uci_proxy.match.frozen import frozen
from uci_proxy.match.history import History
from uci_proxy.match.journal import Journal
from uci_proxy.match.setup import Setup
from uci_proxy.match.standings import Question, Standings
from uci_proxy.stats.sprt import Finding
from uci_proxy.workers.interface import Files


@dataclass
class Comparison:
    setup: Setup
    standings: Standings
    census: Census
    history: History
    interrupted: bool = False
    started: float = field(default_factory=time.monotonic)
    resumed_games: int = 0

    @property
    def is_over(self) -> bool:
        """More games would add nothing."""
        decided = self.standings.test.finding is not Finding.UNDECIDED
        return (decided or self.census.only_repeats) and not self.interrupted

    @property
    def seconds_left(self) -> float | None:
        played = self.census.games - self.resumed_games
        pace = (time.monotonic() - self.started) / played if played else None
        return pace and pace * self.standings.games_left(self.census.games)


def describe(setup: Setup, books: Files) -> dict[str, Any]:
    """What must be the same for a journal's games to belong to this match."""
    digests = {}
    for name, path in books.items():
        with path.open("rb") as file:
            digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    sides = setup.sides
    return {
        "books": [digests.get(side.book or "") for side in sides],
        "engines": [[side.engine, side.options] for side in sides],
        "opponent depth": sides[-1].depth,
        "pairings": setup.rounds,
        **{
            f"book {key}": [getattr(s.policy, key) for s in sides]
            for key in sides[0].policy._fields
        },
        **asdict(setup.limits),
        **asdict(setup.adjudication),
    }


def compare(
    setup: Setup,
    books: Files,
    question: Question,
    logistics: Logistics,
    progress: Callable[[Comparison], None] = lambda _: None,
) -> Comparison:
    """Play until the test decides. Ctrl-C returns the standing, and the same call resumes."""
    standings = Standings(question, third_party=len(setup.sides) > 2)
    limit = standings.round_limit
    with frozen(books) as copies:
        test = asdict(question.sprt) | {"mode": [question.three_way, question.single_games]}
        with Journal(logistics.journal, describe(setup, copies) | test, logistics.seed) as journal:
            if logistics.fresh or (journal.is_automatic and _ended_at(journal, limit)):
                journal.start_over()
            coordinator = Coordinator(setup, copies, journal, logistics)
            comparison = Comparison(
                setup, standings, coordinator.census, History(standings.third_party)
            )
            _run(comparison, coordinator, limit, progress)
            journal.close(delete=journal.is_automatic and comparison.is_over)
    return comparison


def _ended_at(journal: Journal, limit: int | None) -> bool:
    """A command that ran to its end is played anew when it is repeated."""
    return limit is not None and {r.number for r in journal.rounds()} == set(range(limit))


def _run(
    comparison: Comparison,
    coordinator: Coordinator,
    limit: int | None,
    progress: Callable[[Comparison], None],
) -> None:
    standings = comparison.standings
    try:
        with contextlib.closing(coordinator.rounds(limit)) as rounds:
            for finished, fresh in rounds:
                standings.add(finished, fresh)
                comparison.history.add(finished, fresh)
                comparison.history.mark(standings)
                comparison.resumed_games = coordinator.resumed_games
                progress(comparison)
                if (
                    standings.test.finding is not Finding.UNDECIDED
                    and not standings.question.play_all
                ):
                    break
    except KeyboardInterrupt:
        comparison.interrupted = True
