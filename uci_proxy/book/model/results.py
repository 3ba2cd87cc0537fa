"""What results add to the evaluations: only their surplus over what was to be expected."""

from collections.abc import Mapping, Sequence

from uci_proxy.book.model.belief import Belief
from uci_proxy.book.model.evidence import Ending, MoveStats, Record, Visit
from uci_proxy.book.model.params import ModelParams

Par = tuple[int, float]
"""Of one opponent: our games against it, and their surplus over the evaluations."""

_LEAST_CHANCE = 0.02


def raw_surplus(visit: Visit) -> float | None:
    """What a game adds to its opponent's par. None for one that tells nothing of strength."""
    if visit.half_points is None or visit.ending == Ending.FORFEIT:
        return None
    return visit.half_points / 2 - (0.5 if visit.exit is None else visit.exit)


def pars_without(
    visits: Sequence[Visit], pars: Mapping[int, Par], params: ModelParams
) -> dict[int, float]:
    """How each opponent's other games went. A move's own losses must not excuse it."""
    rest = {visit.opponent: list(pars.get(visit.opponent, (0, 0.0))) for visit in visits}
    for visit in visits:
        if (surplus := raw_surplus(visit)) is not None:
            rest[visit.opponent][0] -= 1
            rest[visit.opponent][1] -= surplus
    return {who: surplus / (games + params.par_games) for who, (games, surplus) in rest.items()}


def record_of(
    visits: Sequence[Visit], value: float, pars: Mapping[int, Par], params: ModelParams
) -> tuple[Record, float]:
    """Of one move's games, newest first; and their draws. `value` stands in for a missing exit."""
    par, fading = pars_without(visits, pars, params), 0.5 ** (1 / params.half_life)
    surplus = games = draws = exit_sum = exits = 0.0
    for age, (_, opponent, half_points, ending, exit_score, _) in enumerate(visits):
        weight = fading**age
        if exit_score is not None:
            exit_sum, exits = exit_sum + weight * exit_score, exits + weight
        if half_points is not None:
            expected = (value if exit_score is None else exit_score) + par[opponent]
            expected = max(_LEAST_CHANCE, min(expected, 1 - _LEAST_CHANCE))
            weight *= params.forfeit_weight if ending == Ending.FORFEIT else 1
            surplus += weight * (half_points / 2 - expected)
            # A game whose result was nearly certain tells little.
            weight *= 4 * expected * (1 - expected)
            games, draws = games + weight, draws + weight * (half_points == 1)
    return Record(surplus, games, exit_sum / exits if exits else None, exits), draws


def with_results(belief: Belief, value: float, record: Record, params: ModelParams) -> Belief:
    """The results say `value` plus their mean surplus."""
    if not record.games:
        return belief
    return belief.checked_by(Belief(value + record.surplus / record.games, record.games), params)


def against(stats: MoveStats, record: Record, params: ModelParams) -> Belief:
    """A move's score against one opponent, whose games may leave the book better or worse."""
    shift = 0.0
    if record.exit is not None and stats.exit is not None:
        shift = (record.exit - stats.exit) * record.exits / (record.exits + params.opponent_games)
    return with_results(
        Belief(stats.score + shift, stats.weight), stats.backed_up + shift, record, params
    )
