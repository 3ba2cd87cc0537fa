"""The model's arithmetic, with numbers worked on paper. No book is opened."""

import doctest
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import ROOT
from uci_proxy.book.model.belief import Belief, Lead, NodeValue, Value, mixture
from uci_proxy.book.model.context import ANY_CONTEXT, Context, engine_family
from uci_proxy.book.model.evidence import Evidence, Visit
from uci_proxy.book.model.move_values import by_move, with_stats
from uci_proxy.book.model.node_values import their_turn
from uci_proxy.book.model.params import PARAMS
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.posterior import posteriors, priors
from uci_proxy.book.model.replies import Prediction
from uci_proxy.book.model.results import EVERYONE, raw_surplus, record_of
from uci_proxy.book.model.sampling import chances, quick_scores
from uci_proxy.book.model.trust import ANALYSIS, search_games, stands_in
from uci_proxy.game.result import Tally
from uci_proxy.game.search import Search
from uci_proxy.stats.curve import expected_score


def search(effort, **scores):
    return Search("Engine 1", effort, 10, scores, asked=effort)


def test_weight_grows_with_the_root_of_the_effort():
    assert [search_games(n, PARAMS) for n in (0, 250, 1000, 100_000)] == [80, 40, 80, 800]


@pytest.mark.parametrize(
    ("kept", "engine", "effort", "expected"),
    [
        ({ANALYSIS: 1000}, "Any", 4000, True),
        ({ANALYSIS: 1000}, "Any", 4001, False),
        ({"engine": 1000}, "Engine 2", 10, True),
        ({"engine": 1000, "other": 10**9}, "Engine 2", 5000, False),
        ({}, "Any", 0, False),
    ],
)
def test_a_search_stands_in_for_one_four_times_its_size(kept, engine, effort, expected):
    assert stands_in(kept, Context.of("", engine, effort), PARAMS) is expected


@pytest.mark.parametrize(
    ("names", "family"),
    [
        (["Stockfish 15.1", "Stockfish dev-20260102-ab12cd", "stockfish_17_avx2"], "stockfish"),
        (["Toga II 3.0", "Toga II v4"], "toga ii"),
        (["Mine3.0", "Mine v3.1", "Mine-2026-01-02", "Mine (build 7)"], "mine"),
        (["4ku 5.0", "4ku"], "4ku"),
    ],
)
def test_a_new_version_is_the_same_engine(names, family):
    assert set(map(engine_family, names)) == {family}


def test_the_prior_of_a_main_line_and_of_a_rare_move():
    moves = {"main": Evidence(Tally(74, 32, 54)), "rare": Evidence(Tally(0, 0, 20))}
    found = priors(moves, 0, 80, PARAMS)
    # The position has 80-40-80 with the neutral games. The main move's 160 games count as 80.
    assert found["main"] == pytest.approx((16 + 37, 8 + 16, 16 + 27))
    kept = 1 - 0.025 * math.log(8) / 0.5
    assert found["rare"] == pytest.approx((16 * kept, 8 * kept, 40 - 24 * kept + 20))
    assert list(priors(moves, 0.2, 80, PARAMS)) == ["main"]


def test_results_overrule_an_evaluation_only_beyond_chance():
    evaluation = Belief(0.6, 400)
    assert evaluation.checked_by(Belief(0.5, 100), PARAMS) == pytest.approx((0.58, 500))
    # 0.2² / 0.2 - 6 x (1/400 + 1/100) = 0.125 is unexplained, which leaves the least weight.
    assert evaluation.checked_by(Belief(0.4, 100), PARAMS) == pytest.approx((58 / 130, 130))


def test_an_even_mix_of_two_beliefs_weighs_twice_either():
    assert mixture([(3, Belief(0.4, 50)), (3, Belief(0.6, 50))]) == pytest.approx((0.5, 100))


def test_a_loss_counts_against_what_was_to_be_expected():
    loss = Visit("e2e4", 1, 0, exit=0.6, peers=7)
    # Its 30 other games fell 12 points short: par is -12 / (30 + 30), so 0.4 was expected.
    record, _ = record_of(
        [loss], 0.5, dict.fromkeys([7, EVERYONE], (31, -12.6)), PARAMS, pooled=True
    )
    assert record == pytest.approx((-0.4, 4 * 0.4 * 0.6, 0.6, 1, False, 0))


def node(score, lead=0):
    return NodeValue(Value(score, 100), Value(score, 100), Lead(lead, lead))


def test_replies_count_as_they_were_met_and_a_refutation_for_more():
    visits, children = [Visit("a")], {"a": node(0.6), "b": node(0.34)}
    found = their_turn(Prediction({}, {}, 0), None, visits, children, PARAMS)
    assert (found.met, found.predicted.coverage) == (pytest.approx((0.6, 100, 0.5)), 0)
    found = their_turn(Prediction({"b": 1}, {}, 1), None, visits, children, PARAMS)
    assert found.met[::2] == pytest.approx(((0.6 + math.e * 0.34) / (1 + math.e), 1))
    assert found.predicted.score == pytest.approx(0.34)


def test_an_opponents_book_move_costs_a_move_of_our_lead():
    children = {"a": node(0.5, 3), "b": node(0.5, 1)}
    lead = their_turn(Prediction({"a": 1}, {"b": 1}, 0.5), None, [], children, PARAMS).lead
    # A thinker finds the book's move in 0.35 x 0.5 of its games: 0.175 x 3 + 0.825 x 1.
    assert lead == pytest.approx((0.5 * (3 - 1) + 0.5 * 1.35, 1.35))


def test_a_far_larger_search_caps_the_moves_that_it_passed_over():
    visits = [Visit("b", search=search(10**6, b=0))]
    moves = with_stats({}, search(1000, a=200), visits, {}, {}, PARAMS, {})
    assert moves["a"].stats.evaluation == 0.5


def test_the_worked_position_in_the_manual():
    failed, tried = doctest.testfile(str(ROOT / "docs/model.md"), module_relative=False)
    assert (failed, tried > 8) == (0, True)


GAMES = st.tuples(st.sampled_from("ab"), st.integers(1, 3), st.integers(0, 2), st.integers(1, 12))


@settings(max_examples=300)
@given(st.lists(GAMES, max_size=8), st.integers(-60, 60), st.integers(1, 3), st.integers(0, 3))
def test_one_more_loss_never_makes_a_move_likelier(runs, cp, loser, opponent):
    """Against any opponent, whichever opponent it was lost to."""
    analysis = search(25_000, a=cp, b=0)
    exits = {move: expected_score(own, PARAMS.slope) for move, own in analysis.scores.items()}
    games = [(m, who, points) for m, who, points, n in runs for _ in range(n)]
    visits = [Visit(*own, exit=exits[own[0]], peers=own[1], line=n) for n, own in enumerate(games)]

    def lead(visits):
        pars = {}
        for visit, group in ((own, key) for own in visits for key in (own.peers, EVERYONE)):
            games, surplus = pars.get(group, (0, 0))
            pars[group] = games + 1, surplus + raw_surplus(visit)
        moves = with_stats({}, analysis, visits, {}, pars, PARAMS, {})
        for move, own in by_move(visit for visit in visits if visit.opponent == opponent).items():
            record, _ = record_of(own, moves[move].stats.backed_up, pars, PARAMS, pooled=False)
            moves[move] = moves[move]._replace(against=record)
        known, _ = posteriors(moves, Policy(), ANY_CONTEXT, PARAMS)
        return chances(known, Policy(), quick_scores)["a"]

    # The margin is the noise of sampling.
    loss = Visit("a", loser, 0, exit=exits["a"], peers=loser, line=-1)
    assert lead([loss, *visits]) <= lead(visits) + 0.02
