"""The one seam where tables of values by depth enter the choice, and only with traps on."""

from collections.abc import Iterator, Mapping

from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import Posterior
from uci_proxy.book.storage.analyses import analysis_at
from uci_proxy.book.storage.depth_tables import depths_at, lures_after
from uci_proxy.book.storage.profiles import profiled_depth
from uci_proxy.book.storage.store import Book
from uci_proxy.stats.curve import USUAL_SLOPE, expected_score
from uci_proxy.stats.lures import LEAST_TRAP, natural_moves
from uci_proxy.stats.swing import distances, swing


def with_traps(
    book: Book, position: int, known: dict[str, Posterior], policy: Policy, opponent: int = ANYONE
) -> dict[str, Posterior]:
    """Moves that swing down are lowered, and sound ones are raised by their lure."""
    if not policy.traps or len(known) < 2:
        return known
    known = known | {m: known[m].shifted(-fall) for m, fall in _falls(book, position, known)}
    lures = sound_lures(book, position, known, policy, opponent_depth(book, opponent, policy))
    return known | {move: known[move].shifted(lure) for move, lure in lures.items()}


def opponent_depth(book: Book, opponent: int, policy: Policy) -> int:
    return profiled_depth(book, opponent) or policy.trap_depth


def natural_replies(book: Book, position: int, depth: int) -> dict[str, float]:
    table = depths_at(book, position)
    return natural_moves(distances(table.scores), depth) if table else {}


def sound_lures(
    book: Book, position: int, known: Mapping[str, Posterior], policy: Policy, depth: int
) -> dict[str, float]:
    """For the moves within the tolerance of the best, both on our record and against best play."""
    floors, lures = {move: own.score for move, own in known.items()}, {}
    least_score = max(floors.values(), default=0.0) - policy.tolerance
    for move, best, by_depth in lures_after(book, position):
        if move in known:
            floors[move], lures[move] = expected_score(-best, USUAL_SLOPE), by_depth[:depth][-1]
    least_floor = max(floors.values(), default=0.0) - policy.tolerance
    return {
        m: lures[m] for m in lures if known[m].score >= least_score and floors[m] >= least_floor
    }


def _falls(
    book: Book, position: int, known: Mapping[str, Posterior]
) -> Iterator[tuple[str, float]]:
    """Quick searches and other players like just such moves, so nothing else would tell."""
    table, analysis = depths_at(book, position), analysis_at(book, position)
    best = max(own.score for own in known.values())
    for move, gaps in distances(table.scores).items() if table else ():
        is_cleared = analysis and move in analysis.scores and analysis.depth > len(gaps)
        if move in known and gaps[-1] > LEAST_TRAP and swing(gaps) < 0 and not is_cleared:
            yield move, max(0.0, known[move].score - best + gaps[-1])
