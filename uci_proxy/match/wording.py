"""A match's state and outcome in plain words."""

from datetime import timedelta

from uci_proxy.game.result import Tally
from uci_proxy.match.census import STALE_ROUNDS, Census
from uci_proxy.match.compare import Comparison
from uci_proxy.match.setup import Setup
from uci_proxy.match.standings import A, B, Standings
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.planning import ASSUMED_DRAWS
from uci_proxy.stats.sample import Estimate
from uci_proxy.stats.sprt import Finding

_UNITS = {Model.NORMALIZED: "normalized Elo", Model.LOGISTIC: "Elo", Model.BAYESELO: "BayesElo"}
REPEATS = (
    f"{STALE_ROUNDS} rounds in a row held repeated games, which are not evidence. "
    "Use --nodes or a clock so that games vary."
)


def score_text(tally: Tally) -> str:
    return f"+{tally.wins} ={tally.draws} -{tally.losses}"


def elo_text(estimate: Estimate) -> str:
    if estimate.degenerate:
        return "Elo not measurable yet"
    return f"Elo {estimate.elo:+.1f} +-{estimate.elo_error:.1f}"


def nelo_text(estimate: Estimate) -> str:
    return f"nElo {estimate.nelo:+.1f} +-{estimate.nelo_error:.1f}  LOS {estimate.los:.1%}"


def forecast(standings: Standings) -> str:
    sprt, plan = standings.question.sprt, standings.plan
    against = f"+-{sprt.elo1:g}" if standings.test.three_way else f"{sprt.elo1:g}"
    draws = "" if sprt.model is Model.NORMALIZED else f", if {ASSUMED_DRAWS:.0%} are drawn"
    unit = "single games" if standings.single_games else "pairs"
    return (
        f"Testing {sprt.elo0:g} against {against} {_UNITS[sprt.model]} on {unit}. Expect about "
        f"{max(plan.under_h0, plan.under_h1):,.0f} games if either is true, {plan.midway:,.0f} "
        f"midway and fewer beyond{draws}; a fixed-size test needs {plan.fixed:,.0f}."
    )


def conditions(setup: Setup, census: Census) -> str:
    limits, depth = setup.limits, setup.sides[-1].depth
    parts = [
        limits.clock and f"a clock of {limits.clock}",
        limits.nodes and f"{limits.nodes:,} nodes +-{limits.jitter:.0%} a move",
        limits.depth and f"depth {limits.depth}",
        limits.movetime and f"{limits.movetime} ms a move",
        depth and f"the opponent at depth {depth}",
    ]
    engines = " and ".join(dict.fromkeys(census.engines.values())) or "No games"
    a, b = (side.policy._asdict() for side in setup.sides[:2])
    differences = [
        f" A has {name.replace('_', ' ')} {a[name]}, and B {b[name]}."
        for name in a
        if a[name] != b[name] and not setup.sides[A].growth
    ]
    return f"{engines}, with {', '.join(map(str, filter(None, parts)))}.{''.join(differences)}"


def standing(comparison: Comparison) -> str:
    test, census = comparison.standings.test, comparison.census
    lower, upper = test.sprt.bounds
    parts = [
        f"{census.games} games",
        f"A {score_text(census.scores[A])}",
        *[f"B {score_text(census.scores[B])}"] * comparison.standings.third_party,
        elo_text(comparison.standings.estimate),
        f"LLR {' / '.join(f'{ratio:.2f}' for ratio in test.llrs)} ({lower:.2f}, {upper:.2f})",
    ]
    return "  ".join(parts)


def status(comparison: Comparison) -> str:
    """The standing of a running match, with a guess at the time left."""
    left = comparison.seconds_left
    if left and comparison.standings.test.finding is Finding.UNDECIDED:
        return f"{standing(comparison)}  about {timedelta(seconds=round(min(left, 1e9)))} left"
    return standing(comparison)


def fault_lines(setup: Setup, census: Census) -> list[str]:
    return [
        f"Forfeited by {setup.sides[side].name}: {count} x {fault}"
        for (side, fault), count in sorted(census.faults.items())
    ]


def conclusion(comparison: Comparison, resumable: bool = True) -> str:
    standings, census = comparison.standings, comparison.census
    a, b = (side.name for side in comparison.setup.sides[:2])
    sprt = standings.question.sprt
    unit = _UNITS[sprt.model]
    evidence = f"{elo_text(standings.estimate)} for A, from {standings.counted_games} games"
    if standings.estimate.degenerate:
        evidence = f"A scored {score_text(census.scores[A])}, which gives no reliable Elo"
    match standings.test.finding:
        case Finding.A_BETTER if sprt.elo0 < 0:
            return f"{a} is not worse than {b} by as much as {-sprt.elo0:g} {unit}: {evidence}."
        case Finding.A_BETTER:
            return f"{a} is better than {b}: {evidence}."
        case Finding.B_BETTER:
            return f"{b} is better than {a}: {evidence}."
        case Finding.NOT_BETTER if sprt.elo1 <= 0:
            return f"{a} is worse than {b}: {evidence}."
        case Finding.NOT_BETTER:
            return f"{a} is not better than {b} by as much as {sprt.elo1:g} {unit}: {evidence}."
        case Finding.NO_DIFFERENCE:
            return f"There is no difference as large as {sprt.elo1:g} {unit}: {evidence}."
    if census.only_repeats:
        return f"No verdict: {REPEATS}"
    how = "Repeat the command" if comparison.interrupted else "Raise --max-games"
    advice = f" {how} to go on from here." if resumable else ""
    return f"No verdict yet: {evidence}.{advice}"
