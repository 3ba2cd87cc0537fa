"""A match's state and outcome in plain words."""

from datetime import timedelta

from uci_proxy.game.result import Tally
from uci_proxy.match.compare import Comparison
from uci_proxy.match.estimators import A, Audit, B
from uci_proxy.match.judge import CLOCK, PAWN
from uci_proxy.match.scoreboard import Scoreboard
from uci_proxy.match.setup import Setup
from uci_proxy.match.standings import Standings
from uci_proxy.stats.likelihood import mean_under
from uci_proxy.stats.sample import Z_95, Estimate
from uci_proxy.stats.sprt import Finding


def repeats(scoreboard: Scoreboard) -> str:
    return (
        f"only {scoreboard.distinct_games} of {scoreboard.games} games differ, which says nothing "
        "beyond this exact setting. Vary them with --nodes, a clock or --openings."
    )


def tally_text(tally: Tally) -> str:
    return f"+{tally.wins} ={tally.draws} -{tally.losses}"


def forfeits_text(scoreboard: Scoreboard) -> str:
    count = scoreboard.faults.total()
    return f"({count} forfeit{'s' * (count != 1)})" if count else ""


def elo_text(found: Estimate) -> str:
    if found.degenerate:
        return "Elo not measurable yet"
    return f"{found.elo:+.1f} logistic Elo (95%: {found.elo_low:+.1f} to {found.elo_high:+.1f})"


def nelo_text(found: Estimate) -> str:
    return f"{found.nelo:+.1f} +-{found.nelo_error:.1f} normalized Elo  LOS {found.los:.1%}"


def conditions(setup: Setup, scoreboard: Scoreboard) -> str:
    limits, depth = setup.limits, setup.sides[-1].depth
    parts = [
        limits.clock and f"a clock of {limits.clock}",
        limits.nodes and f"{limits.nodes:,} nodes +-{limits.jitter:.0%} a move",
        limits.depth and f"depth {limits.depth}",
        limits.movetime and f"{limits.movetime} ms a move",
        depth and f"the opponent at depth {depth}",
    ]
    engines = " and ".join(dict.fromkeys(scoreboard.engines.values())) or "No games"
    a, b = (side.policy._asdict() for side in setup.sides[:2])
    differences = [
        f" A has {name.replace('_', ' ')} {a[name]}, and B {b[name]}."
        for name in a
        if a[name] != b[name] and not setup.sides[A].growth
    ]
    return f"{engines}, with {', '.join(map(str, filter(None, parts)))}.{''.join(differences)}"


def _games(standings: Standings) -> str:
    judging = standings.setup.judging
    kind = f"games judged at ply {judging.ply}" if judging else "games' results"
    return f"{standings.games} {kind}"


def standing(comparison: Comparison) -> str:
    standings, scores = comparison.standings, comparison.scoreboard.scores
    lower, upper = standings.test.sprt.bounds
    sides = [] if comparison.setup.judging else [A, B][: 1 + standings.third_party]
    ratios = " / ".join(f"{ratio:.2f}" for ratio in standings.test.llrs)
    parts = [
        _games(standings),
        *(f"{'AB'[side]} {tally_text(scores[side])}" for side in sides),
        *[forfeits_text(comparison.scoreboard)] * bool(comparison.scoreboard.faults),
        elo_text(standings.estimate),
        f"LLR {ratios} ({lower:.2f}, {upper:.2f})",
    ]
    return "  ".join(parts)


def status(comparison: Comparison) -> str:
    """The standing of a running match, with a guess at the time left."""
    if not comparison.scoreboard.games:
        return "Calibrating the judge: {} of {} full games".format(*comparison.calibrated)
    left = comparison.seconds_left
    if left and comparison.standings.test.finding is Finding.UNDECIDED:
        return f"{standing(comparison)}  about {timedelta(seconds=round(min(left, 1e9)))} left"
    return standing(comparison)


def fault_lines(setup: Setup, scoreboard: Scoreboard) -> list[str]:
    return [
        f"Forfeited by {setup.sides[side].name}: {count} x {fault}"
        for (side, fault), count in sorted(scoreboard.faults.items())
    ]


def detail_lines(comparison: Comparison) -> list[str]:
    """How the books were used, how each opponent went, and what the judge rests on."""
    return [*_use_lines(comparison), *_opponent_lines(comparison), *_judge_lines(comparison)]


def _use_lines(comparison: Comparison) -> list[str]:
    lines = []
    for side, use in zip(comparison.setup.sides, comparison.scoreboard.book_use, strict=True):
        parts = [f"{use.moves_a_game:.1f} book moves a game"]
        if use.exit_cp is not None:
            parts.append(f"{use.exit_cp:+.0f} cp on leaving the book")
        if use.seconds_saved:
            parts.append(f"about {use.seconds_saved:.2f} s saved")
        lines += [f"{side.name}: {', '.join(parts)}"] * bool(side.book)
    return lines


def _opponent_lines(comparison: Comparison) -> list[str]:
    setup, lines = comparison.setup, list[str]()
    if len(setup.rounds) < 2:
        return lines
    for index, found in enumerate(comparison.standings.estimates_against(), 2):
        a, b = (comparison.scoreboard.against.get((side, index), Tally()) for side in (A, B))
        scores = "judged" if setup.judging else f"A {tally_text(a)}, B {tally_text(b)}"
        lines.append(f"Against {setup.sides[index].name}: {scores}; A less B: {elo_text(found)}")
    return lines


def audit_elo(standings: Standings, audit: Audit) -> tuple[float, float]:
    """By how much the results lie above the judge's scores, and the 95% interval's half."""
    summary = standings.sample.summary
    slope = (summary.elo(0.51) - summary.elo(0.49)) / 0.02
    return slope * audit.surplus, slope * Z_95 * audit.error


def _judge_lines(comparison: Comparison) -> list[str]:
    standings, lines = comparison.standings, []
    for judge in {id(own): own for own in standings.judges}.values():
        worths = [("a pawn", PAWN), ("twice the time", CLOCK)][
            : 1 + bool(comparison.setup.limits.clock)
        ]
        texts = [
            f"{name} is {judge.elo(at)[0]:.0f} +-{Z_95 * judge.elo(at)[1]:.0f}"
            for name, at in worths
        ]
        lines.append(
            f"The judge, from {judge.games} full games: {' and '.join(texts)} logistic Elo"
        )
    if (audit := standings.audit) and audit.games:
        surplus, error = audit_elo(standings, audit)
        lines.append(
            f"Played to the end: {audit.games} games, whose results less the judge's scores are "
            f"{surplus:+.0f} +-{error:.0f} logistic Elo"
        )
    return lines


def headline(comparison: Comparison) -> str:
    """The verdict for a reader who knows no statistics."""
    a, b = (side.name for side in comparison.setup.sides[:2])
    found, sprt = comparison.standings.estimate, comparison.standings.question.sprt
    match comparison.standings.finding:
        case Finding.A_BETTER if sprt.elo0 < 0 and not found.elo_low > 0:
            return f"{a} is not much weaker than {b}, if at all."
        case Finding.A_BETTER:
            return f"{a} is the stronger book, beside {b}."
        case Finding.B_BETTER:
            return f"{a} is the weaker book, beside {b}."
        case Finding.NOT_BETTER if sprt.elo1 <= 0 or found.elo_high < 0:
            return f"{a} is the weaker book, beside {b}."
        case Finding.NOT_BETTER | Finding.NO_DIFFERENCE:
            return f"{a} is not clearly stronger than {b}."
    return f"These games do not tell whether {a} is stronger than {b}."


def conclusion(comparison: Comparison, resumable: bool = True) -> str:
    """In logistic Elo alone, whatever the unit of the bounds."""
    standings, scoreboard = comparison.standings, comparison.scoreboard
    a, b = (side.name for side in comparison.setup.sides[:2])
    sprt, sample, found = standings.question.sprt, standings.sample, standings.estimate
    bound0, bound1 = (
        abs(sample.summary.elo(mean_under(sample, elo, sprt.model)))
        for elo in (sprt.elo0, sprt.elo1)
    )
    evidence = f"{elo_text(found)} for A, from {_games(standings)}"
    if found.degenerate:
        score = "" if comparison.setup.judging else f" ({tally_text(scoreboard.scores[A])} for A)"
        evidence = f"{_games(standings)}{score} give no reliable Elo"
    match standings.finding:
        case Finding.A_BETTER if sprt.elo0 < 0 and not found.elo_low > 0:
            return f"{a} is not worse than {b} by as much as {bound0:.0f} logistic Elo: {evidence}."
        case Finding.A_BETTER:
            return f"{a} is better than {b}: {evidence}."
        case Finding.B_BETTER:
            return f"{b} is better than {a}: {evidence}."
        case Finding.NOT_BETTER if sprt.elo1 <= 0 or found.elo_high < 0:
            return f"{a} is worse than {b}: {evidence}."
        case Finding.NOT_BETTER:
            return (
                f"{a} is not better than {b} by as much as {bound1:.0f} logistic Elo: {evidence}."
            )
        case Finding.NO_DIFFERENCE:
            return f"There is no difference as large as {bound1:.0f} logistic Elo: {evidence}."
    if standings.is_contradicted:
        return (
            "No verdict: the games that were played to the end contradict the judge, which gave "
            f"{evidence}. Test these books without --judge-at."
        )
    if not scoreboard.is_varied and scoreboard.distinct_games < scoreboard.games / 2:
        return f"No verdict: {repeats(scoreboard)}"
    if standings.is_judge_exhausted:
        cure = "Raise --calibration-games, or leave --judge-at out."
        return f"No verdict, as the judge's curve is too uncertain: {evidence}. {cure}"
    how = "Repeat the command" if comparison.interrupted else "Raise --max-games"
    advice = f" {how} to go on from here." if resumable else ""
    return f"No verdict yet: {evidence}.{advice}"
