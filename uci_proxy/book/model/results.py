"""What results add to the evaluations: only their surplus over what was to be expected."""

import math
from collections.abc import Mapping, Sequence

from uci_proxy.book.model.belief import Belief
from uci_proxy.book.model.evidence import Ending, Evidence, MoveStats, Record, Visit
from uci_proxy.book.model.params import ModelParams

Par = tuple[int, float]
"""Of one group of peers: our games against them, and their surplus over what was expected."""
EVERYONE = -1

_LEAST_CHANCE = 0.02


def _expected(score: float, edge: float) -> float:
    odds = score * math.exp(edge)
    return odds / (odds + 1 - score)


def raw_surplus(visit: Visit) -> float | None:
    """What a game adds to its opponent's par. None for one that tells nothing of strength."""
    if visit.half_points is None or visit.ending == Ending.FORFEIT:
        return None
    return visit.half_points / 2 - _expected(0.5 if visit.exit is None else visit.exit, visit.edge)


def pars_without(
    visits: Sequence[Visit], pars: Mapping[int, Par], params: ModelParams
) -> dict[int, float]:
    """How the other games against such opponents went. A move's own losses must not excuse it."""
    groups = {EVERYONE, *(visit.peers for visit in visits)}
    rest = {peers: list(pars.get(peers, (0, 0.0))) for peers in groups}
    for visit in visits:
        if (surplus := raw_surplus(visit)) is not None:
            for own in (rest[visit.peers], rest[EVERYONE]):
                own[0], own[1] = own[0] - 1, own[1] - surplus
    all_games, all_surplus = rest.pop(EVERYONE)
    size = params.par_games
    return {
        peers: (surplus + size * (all_surplus - surplus) / (all_games - games + size))
        / (games + size)
        for peers, (games, surplus) in rest.items()
    }


def record_of(
    visits: Sequence[Visit],
    value: float,
    pars: Mapping[int, Par],
    params: ModelParams,
    *,
    pooled: bool,
) -> tuple[Record, float]:
    """Of one move's games, newest first; and their draws. `value` stands in for a missing exit.

    `pooled` is for any opponent, so a game that one of them repeats to our gain counts once.
    """
    par, fading = pars_without(visits, pars, params), 0.5 ** (1 / params.half_life)
    repeats: dict[tuple[int, int], list[tuple[float, float, float]]] = {}
    exit_sum = lead_sum = exits = 0.0
    turned = saved = 0
    for age, visit in enumerate(visits):
        weight, half_points = fading**age, visit.half_points
        if visit.exit is not None:
            exit_sum, exits = exit_sum + weight * visit.exit, exits + weight
            lead_sum += weight * visit.lead
        if half_points is not None:
            turned, saved = turned + visit.is_turning, saved + (half_points > 0)
            expected = _expected(value if visit.exit is None else visit.exit, visit.edge)
            expected = max(_LEAST_CHANCE, min(expected + par[visit.peers], 1 - _LEAST_CHANCE))
            weight *= params.forfeit_weight if visit.ending == Ending.FORFEIT else 1
            # A game whose result was nearly certain tells little.
            size = weight * 4 * expected * (1 - expected)
            found = weight * (half_points / 2 - expected), size, size * (half_points == 1)
            repeats.setdefault((visit.opponent, visit.line) if pooled else (0, 0), []).append(found)
    totals = [0.0, 0.0, 0.0]
    for same in repeats.values():
        sums = list(map(sum, zip(*same, strict=True)))
        times = len(same) if pooled and sums[0] > 0 else 1
        totals = [total + own / times for total, own in zip(totals, sums, strict=True)]
    surplus, games, draws = totals
    # One saved game is no record, and would let the same loss happen twice.
    is_losing = turned > (saved if saved > 1 else 0)
    mean_exit, lead = (exit_sum / exits, lead_sum / exits) if exits else (None, 0.0)
    return Record(surplus, games, mean_exit, exits, is_losing, lead), draws


def with_results(belief: Belief, value: float, record: Record, params: ModelParams) -> Belief:
    """The results say `value` plus their mean surplus."""
    if not record.games:
        return belief
    return belief.checked_by(Belief(value + record.surplus / record.games, record.games), params)


def beyond_luck(gain: float, games: float, params: ModelParams) -> float:
    """How much to believe of a gain that the evaluations in so many games show."""
    surprise = max(games * (gain / params.exit_spread) ** 2, params.surprise)
    return gain * max(games / (games + params.exit_games), 1 - params.surprise / surprise)


def _mean(gains: Mapping[str, tuple[float, float]], most: float = math.inf) -> float:
    """Over all the moves' games. `most` keeps one blunder from passing for the opponent's level."""
    total = sum(games for _, games in gains.values())
    return sum(max(-most, min(gain, most)) * games / total for gain, games in gains.values())


def exit_shifts(moves: Mapping[str, Evidence], params: ModelParams) -> dict[str, float]:
    """How much better one opponent's games leave the book after each move than is to be expected.

    What they have in common is its strength, which must not drive us to the untried moves.
    """
    gains = {
        move: (stats.windfall + record.exit - stats.exit, record.exits)
        for move, (_, _, _, stats, record, *_) in moves.items()
        if record and stats and record.exit is not None and stats.exit is not None
    }
    par = _mean(gains, params.exit_spread)
    return {move: beyond_luck(gain - par, games, params) for move, (gain, games) in gains.items()}


def lead_shifts(
    moves: Mapping[str, Evidence], leads: Mapping[str, float], params: ModelParams
) -> dict[str, float]:
    """How far one opponent's games correct each move's lead, beside those of the other moves."""
    gains = {
        move: (record.lead - lead, record.exits)
        for move, lead in leads.items()
        if (record := moves[move].against) and record.exits
    }
    par = _mean(gains)
    return {
        move: (gain - par) * games / (games + params.lead_games)
        for move, (gain, games) in gains.items()
    }


def against(stats: MoveStats, record: Record, shift: float, params: ModelParams) -> Belief:
    """A move's score against one opponent."""
    return with_results(
        Belief(stats.score + shift, stats.weight), stats.backed_up + shift, record, params
    )
