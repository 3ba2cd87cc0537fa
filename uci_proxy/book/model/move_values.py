"""From searches, later positions and results to what each of our moves is worth."""

import math
from collections.abc import Iterable, Mapping, Sequence

from uci_proxy.book.model.belief import UNKNOWN, Belief, Lead, NodeValue, Value, mixture
from uci_proxy.book.model.context import engine_family
from uci_proxy.book.model.evidence import Evidence, MoveStats, Visit
from uci_proxy.book.model.params import ModelParams
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import priors
from uci_proxy.book.model.replies import Shares, book_goes_on
from uci_proxy.book.model.results import Par, beyond_luck, record_of, with_results
from uci_proxy.book.model.trust import ANALYSIS, search_games, trust
from uci_proxy.game.search import Search
from uci_proxy.stats.curve import expected_score

_NEW_MOVE = Evidence()


def by_move(visits: Iterable[Visit]) -> dict[str, list[Visit]]:
    groups: dict[str, list[Visit]] = {}
    for visit in visits:
        groups.setdefault(visit.move, []).append(visit)
    return groups


def with_stats(
    moves: Mapping[str, Evidence],
    analysis: Search | None,
    visits: Sequence[Visit],
    children: Mapping[str, NodeValue],
    pars: Mapping[int, Par],
    params: ModelParams,
    theory: Shares,
) -> dict[str, Evidence]:
    """A position's evidence, from its games, newest first, and the positions after its moves."""
    played, imported = by_move(visits), priors(moves, 0, Policy().imported_cap, params)
    searches = [visit.search for visit in visits if visit.search and visit.search.asked]
    searches += [own.search for own in moves.values() if own.search]
    largest = max(searches, key=lambda search: search.effort, default=None)
    # Variety is worth its price only in positions that an opponent sees often.
    rarity = params.varied_games / max(sum(theory.values()), 1)
    found, sharpness = {}, max(1, min(round(math.sqrt(rarity)), params.most_sharpness))
    for move in sorted({*moves, *played, *(analysis.scores if analysis else ())}):
        own = played.get(move, [])
        prior = imported[move].score if move in imported else 0.5
        known = moves.get(move, _NEW_MOVE)
        in_games = list(filter(None, [known.search, *(visit.search for visit in own)]))
        view = evaluation(move, prior, analysis, in_games, largest, params)
        child = children.get(move) or _end_of_line(theory.get(move, 0), params)
        met, predicted = (backed_up(view, part) or Belief(prior) for part in child[:2])
        exits = [visit.opponent for visit in own if visit.exit is not None]
        gain = min(met.score - predicted.score, params.windfall * math.sqrt(len({*exits}) or 1))
        if gain < 0 and exits and (known.search or (analysis and move in analysis.scores)):
            # Else bad luck would drive us from each line that was tried, to those with less work.
            gain = beyond_luck(gain, len(exits), params)
        score = predicted.score + gain
        games = _under_ceiling(met.games, params)
        record, draws = record_of(own, score, pars, params, pooled=True)
        belief = with_results(Belief(score, games), score, record, params)
        kept = _kept(move, analysis, in_games)
        if record.surplus >= 0:
            kept = _vouched_for(kept, own, params)
        seen = view.score if view and (in_games or kept) else None
        stats = MoveStats(
            *(*belief, score, games, record.games, draws, record.exit, seen),
            *(met.score - score, *child.lead, sharpness, record.is_losing, kept),
        )
        # Most moves of a game are no book moves, and lead to nothing that the choice would read.
        matters = known.is_imported or games or record.is_losing or any(v.is_book_move for v in own)
        found[move] = known._replace(stats=stats if belief.games and matters else None)
    return found


def _end_of_line(theory_games: float, params: ModelParams) -> NodeValue:
    """We have no answer after such a move, but the opponent's book may go on."""
    return NodeValue(UNKNOWN, lead=Lead(on_book=-book_goes_on(theory_games, params)))


def _under_ceiling(games: float, params: ModelParams) -> float:
    """Evaluations share their errors."""
    return games and 1 / (1 / games + 1 / params.most_games)


def stats_of(search: Search, params: ModelParams) -> MoveStats:
    """What `with_stats` makes of a move of which only an imported search is known."""
    [cp] = search.scores.values()
    score = expected_score(cp, params.slope)
    games = _under_ceiling(search_games(search.effort, params), params)
    kept = {ANALYSIS: search.effort}
    return MoveStats(score, games, score, games, 0, 0, None, score, 0, 0, 0, 1, False, kept)


def evaluation(
    move: str,
    prior: float,
    analysis: Search | None,
    in_games: Sequence[Search],
    largest: Search | None,
    params: ModelParams,
) -> Belief | None:
    """The searches' mean, by their effort."""

    def score(search: Search, text: str) -> float:
        return expected_score(search.scores[text], params.slope)

    views = [
        (score(search, move), search.effort or params.unit_effort, 0.5 ** (age / params.half_life))
        for age, search in enumerate(in_games)
    ]
    if analysis and move in analysis.scores:
        views.append((score(analysis, move), analysis.effort or params.unit_effort, 1.0))
    elif analysis:
        worst = min(score(analysis, other) for other in analysis.scores)
        bound = min(max(0.0, worst - params.passed_over), views[0][0] if views else prior)
        # A bound is half as telling as a score.
        views.append((bound, max(1, analysis.effort // 4), 1.0))
    if not views:
        return None
    total = sum(effort * recency for _, effort, recency in views)
    mean = sum(own * effort * recency for own, effort, recency in views) / total
    effort = max(effort for _, effort, _ in views)
    if largest and trust(effort, largest.effort, params) < params.least_trust:
        # A far larger search chose another move, so this one is no better.
        mean = min(mean, *(score(largest, other) for other in largest.scores))
    return Belief(mean, search_games(min(total, params.repeated_searches * effort), params))


def backed_up(view: Belief | None, child: Value) -> Belief | None:
    """The value after the known replies; for the others the engine's view stands, if it has one."""
    if not child.coverage or not child.games:
        return view
    if view:
        return mixture([(1 - child.coverage, view), (child.coverage, child.belief)])
    return Belief(child.score, child.coverage * child.games)


def _vouched_for(
    kept: dict[str, int], visits: Sequence[Visit], params: ModelParams
) -> dict[str, int]:
    """Enough good results, in games that allowed some effort, are as good as a search of it."""
    budgets = sorted(visit.budget for visit in visits if visit.half_points is not None)
    proven = budgets[-params.vouching_games] if len(budgets) >= params.vouching_games else 0
    return {engine: max(effort, proven) for engine, effort in kept.items()}


def _kept(move: str, analysis: Search | None, in_games: Iterable[Search]) -> dict[str, int]:
    kept = {ANALYSIS: analysis.effort} if analysis and move in analysis.scores else {}
    for search in in_games:
        if search.asked:
            # However little it spent, that is what this engine makes of such limits.
            family = search.engine and engine_family(search.engine)
            kept[family] = max(kept.get(family, 0), search.effort, search.asked)
    return kept
