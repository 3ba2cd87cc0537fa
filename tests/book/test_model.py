"""The model's arithmetic, with numbers worked on paper. No book is opened."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uci_proxy.book.model.backup import PositionValue, backed_up
from uci_proxy.book.model.choice import playable
from uci_proxy.book.model.context import ANY_CONTEXT, Context, engine_family
from uci_proxy.book.model.evidence import Evidence, Record, Total
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.model.prior import priors
from uci_proxy.book.model.replies import Prediction, Reply, predict
from uci_proxy.book.model.sampling import chances
from uci_proxy.book.model.searches import (
    MoveSearch,
    Origin,
    Safety,
    assumed_share,
    expected_error,
    may_replace,
    weight_of,
)
from uci_proxy.book.model.values import values
from uci_proxy.game.result import Tally


def searched(cp, nodes=256_000, **fields):
    return Evidence(searches=(MoveSearch(Origin.ANALYSIS, cp, nodes),), **fields)


def scores(**moves):
    return {move: own.score for move, own in values(moves, Policy(), ANY_CONTEXT).items()}


def test_sixteen_times_the_nodes_halve_the_error():
    errors = [expected_error(nodes) for nodes in (1000, 16_000, 256_000)]
    assert errors == pytest.approx([0.05, 0.025, 0.0125])
    assert Context(0, "toga ii", 30_000).error == Context(0, "lc0", 1000).error == errors[0]
    assert weight_of(0.016) == pytest.approx(0.2 / 0.02**2)


@pytest.mark.parametrize(
    ("found_by", "safety", "engine", "most_nodes"),
    [
        ("Stockfish", Safety.NONE, "stockfish", 1.8e6),
        ("Stockfish", Safety.SAFE, "stockfish", 18e6),
        ("Stockfish", Safety.DEEP, "stockfish", 3.5e9),
        ("Stockfish", Safety.NONE, "toga ii", 54e6),
        ("Toga II", Safety.NONE, "stockfish", 30e3),
        ("Toga II", Safety.NONE, "toga ii", 0.9e6),
    ],
)
def test_the_largest_search_that_a_move_replaces(found_by, safety, engine, most_nodes):
    search = MoveSearch(Origin.ANALYSIS, 0, 120_000, 0, assumed_share(found_by), safety)
    for factor in (0.8, 1.2):
        assert may_replace(search, Context(0, engine, factor * most_nodes).error) == (factor < 1)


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
    moves = {"main": Evidence(Tally(72, 32, 56)), "rare": Evidence(Tally(2, 0, 18))}
    found = priors(moves, 80)
    # The position has 80-40-80 with the neutral games. The main move's 160 games count as 80.
    assert found["main"] == pytest.approx(((20 + 44) / 120, 120, 8 + 16, 1))
    assert found["rare"] == pytest.approx(((20 - math.log(8) + 2) / 60, 60, 8, 1 / 8))


def test_the_back_up_moves_a_value_by_each_replys_share_and_weight():
    weight = weight_of(0.0125)
    children = {
        "a": PositionValue(0.6, 2 * weight, 3, 3),
        "b": PositionValue(0.3, weight / 4, 1, 1),
    }
    replies = Prediction({"a": 0.5, "b": 0.25, "unknown": 0.25}, {}, 0.8)
    found = backed_up({"m": searched(0)}, "m", replies, children)
    assert found.gain == pytest.approx(0.5 * 0.1 - 0.25 * 0.2 / 4)
    assert found.games == pytest.approx(1.5 * weight)
    # 1.75 book moves of ours are to come, and its reply is a book move 8 times in 10.
    assert (found.ahead_of_thinker, found.ahead_of_book) == pytest.approx((1.75, 0.95))


@pytest.mark.parametrize(
    ("theory", "nodes", "child", "believed"),
    [
        ({}, 4_000, 0.55, weight_of(expected_error(4_000)) / weight_of(expected_error(800_000))),
        ({}, 800_000, 0.55, 1),
        ({}, 3_000_000, 0.55, 1),
        ({}, 4_000, 0.25, 1),
        ({"poor": 10**9}, 4_000, 0.55, 1),
    ],
)
def test_a_small_search_that_expects_a_blunder_does_not_outvote_a_large_one(
    theory, nodes, child, believed
):
    ours, replies = searched(-128, 800_000), predict({"poor": searched(80, nodes)}, theory)
    found = backed_up({"m": ours}, "m", replies, {"poor": PositionValue(child, 2000)})
    assert found.gain == pytest.approx(believed * (child - ours.search.score))


def test_a_larger_search_caps_the_moves_that_it_passed_over():
    assert scores(a=searched(200, 1000), b=searched(0)) == {"a": 0.5, "b": 0.5}


def test_games_count_only_beside_those_with_other_moves():
    half = weight_of(0.0125) / (0.2 / 0.055**2)

    def exits(score, field="against"):
        return searched(0, **{field: Record(exits=Total(half, half * score))})

    assert scores(a=exits(0.6), b=searched(0)) == pytest.approx({"a": 0.5, "b": 0.5})
    assert scores(a=exits(0.47), b=searched(0)) == pytest.approx({"a": 0.5, "b": 0.5})
    # They lie 0.05 above and below the usual. Half of that is believed, or a quarter for others.
    assert scores(a=exits(0.6), b=exits(0.5)) == pytest.approx({"a": 0.525, "b": 0.475})
    assert scores(a=exits(0.6, "others"), b=exits(0.5, "others"))["a"] == pytest.approx(0.5125)
    beyond_luck = 0.15 - 2 * 0.055 / half**0.5
    assert scores(a=exits(0.35))["a"] == pytest.approx(0.5 - beyond_luck * 30 / (30 + half) / 2)


RUNS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=4, max_size=4)


@settings(max_examples=300)
@given(RUNS, st.integers(-60, 60), st.sampled_from([0, 1]))
def test_one_more_loss_never_makes_a_move_likelier(runs, cp, loser):
    """Whether it was lost to the opponent at hand or to another."""

    def chance(more):
        records = [
            Record(points=Total(won + lost + (more and n == loser), won))
            for n, (won, lost) in enumerate(runs)
        ]
        moves = {
            "a": searched(cp, others=records[0], against=records[1]),
            "b": searched(0, others=records[2], against=records[3]),
        }
        return chances(playable(moves, Policy(), ANY_CONTEXT), Policy()).get("a", 0)

    # The margin is the noise of sampling.
    assert chance(True) <= chance(False) + 0.005


@pytest.mark.parametrize(
    ("searched", "is_from_book", "chance"),
    [({}, 1, 1 / 2), ({}, 0, 4 / 5), ({"e7e5": 1.0}, 0, 1 / 2)],
)
def test_a_surprise_that_was_met_once_is_no_certainty(searched, is_from_book, chance):
    general = Prediction({"e7e5": 1.0}, searched, 0.9)
    shares = general.of_opponent([Reply("h7h6", is_from_book)], None).shares()
    assert shares == pytest.approx({"h7h6": chance, "e7e5": 1 - chance})


@pytest.mark.parametrize(("seen", "chance"), [("h7h6 " * 4, 1 / 5), ("h7h6 a7a6 b7b6 g7g6", 1 / 2)])
def test_the_more_an_opponent_has_varied_the_likelier_is_a_reply_not_yet_met(seen, chance):
    met = [Reply(move, 1) for move in seen.split()]
    shares = Prediction({"e7e5": 1.0}, {}, 0.9).of_opponent(met, None).shares()
    assert shares["e7e5"] == pytest.approx(chance, abs=0.01)


def test_an_opponent_is_expected_to_vary_more_than_theory_unless_we_have_read_its_book():
    general = Prediction(weights := {"e7e5": 0.9, "a7a6": 0.1}, {}, 0.9)
    assert general.of_opponent([], None).shares()["a7a6"] == pytest.approx(0.177, abs=0.001)
    assert general.of_opponent([], weights).shares() == pytest.approx(weights)
