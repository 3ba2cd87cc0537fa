"""What a test says before its games: its question, its length, and what will make it pointless."""

from uci_proxy.match.setup import Side
from uci_proxy.match.standings import Standings
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.planning import ASSUMED_DRAWS
from uci_proxy.workers.pool import Pool

UNITS = {
    Model.NORMALIZED: "normalized Elo",
    Model.LOGISTIC: "logistic Elo",
    Model.BAYESELO: "BayesElo",
}
_LONG_HOURS = 0.5


def question(standings: Standings) -> str:
    sprt, plan, judging = standings.question.sprt, standings.plan, standings.setup.judging
    against = f"+-{sprt.elo1:g}" if standings.test.three_way else f"{sprt.elo1:g}"
    draws = "" if sprt.model is Model.NORMALIZED else f", if {ASSUMED_DRAWS:.0%} are drawn"
    unit = "single games" if standings.single_games else "pairs"
    estimator = f"judged at ply {judging.ply}" if judging else "by their results"
    return (
        f"Testing {sprt.elo0:g} against {against} {UNITS[sprt.model]} on {unit}, {estimator}. "
        f"Expect about {max(plan.under_h0, plan.under_h1):,.0f} games if either is true, "
        f"{plan.midway:,.0f} midway and fewer beyond{draws}; a fixed-size test needs "
        f"{plan.fixed:,.0f}."
    )


def forecast(standings: Standings, game_seconds: float | None, pool: Pool) -> str:
    if game_seconds is None:
        return question(standings)
    asked, plan = standings.question, standings.plan
    games = asked.max_games if asked.play_all else max(plan.under_h0, plan.under_h1)
    games = min(games, asked.max_games or games)
    hours, text = _duration(games * game_seconds, pool)
    hint = " --judge-at 30 answers in about a tenth of that, after a calibration that is kept."
    is_long = hours >= _LONG_HOURS and not standings.setup.judging
    return f"{question(standings)}\n{games:,.0f} games take about {text}.{hint * is_long}"


def calibration(games: int, game_seconds: float | None, pool: Pool) -> str:
    length = f", about {_duration(games * game_seconds, pool)[1]}" if game_seconds else ""
    return f"First the judge is calibrated on {games:,} full games{length}. Later tests reuse them."


def _duration(seconds: float, pool: Pool) -> tuple[float, str]:
    hours = seconds / 3600 / (1 if pool.scheduler else pool.concurrency)
    amount = f"{hours:,.0f}" if hours >= 10 else f"{max(hours, 0.001):.2g}"
    if pool.scheduler:
        return hours, f"{amount} core-hours"
    minutes = f" ({max(1, round(60 * hours))} min)" if hours < 1 else ""
    return hours, f"{amount} hours{minutes} on this machine, {pool.concurrency} at a time"


def silent_book(side: Side, games: int) -> str:
    where = f"in {games} games" if games else "where these games begin"
    return f"Warning: {side.name} has no book move {where}, so the test says nothing of that book."
