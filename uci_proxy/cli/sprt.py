"""The `sprt` command, also spelled `--sprt`."""

from typing import Any

import click

from uci_proxy.book.policy import Policy
from uci_proxy.cli.arguments import policy_from
from uci_proxy.cli.match_flags import conditions_from, logistics_from, match_flags, question_from
from uci_proxy.cli.output import print_json, status_line, warn
from uci_proxy.match import wording
from uci_proxy.match.census import Census
from uci_proxy.match.compare import Comparison, compare
from uci_proxy.match.coordinator import Logistics
from uci_proxy.match.lineup import Conditions, comparison_lineup
from uci_proxy.match.setup import Setup
from uci_proxy.match.standings import A, B, Question, Standings


@click.command()
@click.argument("a")
@click.argument("b")
@match_flags
@click.option("--set-a", metavar="NAME=VALUE", multiple=True, help="A book option for A alone.")
@click.option("--set-b", metavar="NAME=VALUE", multiple=True, help="A book option for B alone.")
@click.option("--play-all", is_flag=True, help="Play all --max-games, for an unbiased Elo.")
def sprt(a: str, b: str, **flags: Any) -> None:
    """Is book A stronger than book B? Also spelled --sprt.

    Each is a file, 'starter' or 'none'. Neither is changed. After Ctrl-C, the same command
    goes on where it stopped.

    \b
    Example:
      uci-proxy --sprt new.sqlite old.sqlite --nodes 5000 --elo0 0 --elo1 20
    """
    policies = [policy_from([*flags["settings"], *flags[own]]) for own in ("set_a", "set_b")]
    comparison = run_comparison(
        (a, b),
        (policies[0], policies[1]),
        conditions_from(flags),
        question_from(flags),
        logistics_from(flags),
    )
    if flags["as_json"]:
        print_json(comparison_json(comparison))
    else:
        print_comparison(comparison)
    if flags["html"]:
        from uci_proxy.report.reports import write_test

        write_test(flags["html"], comparison)
    if comparison.interrupted:
        raise click.ClickException("interrupted. Repeat the command to go on.")


def run_comparison(
    books: tuple[str, str],
    policies: tuple[Policy, Policy],
    conditions: Conditions,
    question: Question,
    logistics: Logistics,
) -> Comparison:
    setup, files = comparison_lineup(books, policies, conditions)
    warn(wording.forecast(Standings(question, bool(conditions.opponents))))
    with status_line() as show:
        return compare(setup, files, question, logistics, lambda c: show(lambda: wording.status(c)))


def print_comparison(comparison: Comparison) -> None:
    standings, census = comparison.standings, comparison.census
    found = standings.estimate
    click.echo(wording.standing(comparison))
    click.echo(f"Distinct games: {census.distinct_games}  Pairs, worst first: {standings.pairs}")
    if not found.degenerate:
        click.echo(wording.nelo_text(found))
    for line in wording.fault_lines(comparison.setup, census):
        click.echo(line)
    click.echo(wording.conclusion(comparison))


def census_json(setup: Setup, census: Census) -> dict[str, object]:
    return {
        "games": census.games,
        "distinct_games": census.distinct_games,
        **census.scores[A]._asdict(),
        "faults": [
            {"side": setup.sides[side].name, "fault": fault, "games": count}
            for (side, fault), count in sorted(census.faults.items())
        ],
    }


def comparison_json(comparison: Comparison) -> dict[str, object]:
    standings, test = comparison.standings, comparison.standings.test
    lower, upper = test.sprt.bounds
    document = {
        "decision": test.decision,
        "verdict": test.finding,
        "llr": test.llrs[0],
        "lower": lower,
        "upper": upper,
        **census_json(comparison.setup, comparison.census),
        "counted_games": standings.counted_games,
        "pentanomial": standings.pairs,
        **standings.estimate._asdict(),
        "expected_games": max(standings.plan.under_h0, standings.plan.under_h1),
        "fixed_games": standings.plan.fixed,
        "summary": wording.conclusion(comparison),
    }
    if test.three_way:
        document["llr_b"] = test.llrs[1]
    if standings.third_party:
        document["b"] = comparison.census.scores[B]._asdict()
        document["differences"] = standings.differences
    return document
