"""Sequential tests against reference values, at their extremes, and by simulation."""

import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.simulations import half_points, judged, pair, stopped
from tests.support import SHARED, cli_json, run_cli
from uci_proxy.errors import UserError
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.planning import plan
from uci_proxy.stats.sample import Sample, estimate, score_of
from uci_proxy.stats.sprt import Finding, SequentialTest, Sprt

REFERENCE = SHARED / "sprt/reference.json"
CASES = json.loads(REFERENCE.read_text())["cases"] if REFERENCE.exists() else []


def stats(counts, *flags):
    return cli_json("stats", "--counts", ",".join(map(str, counts)), *flags)


@pytest.mark.parametrize(
    "case", [c for c in CASES if c["model"] != "cutechess"], ids=lambda c: c["id"]
)
def test_reference_case(case):
    names = ("elo0", "elo1", "alpha", "beta", "model")
    ours = stats(case["counts"], *(f"--{n}={case[n]}" for n in names if case.get(n) is not None))
    for name, expected in case["expected"].items():
        expected = case["llr_precise"] if expected is None and name == "llr" else expected
        if name == "decision":
            assert expected in (None, ours[name])
        elif case["origin"] == "computed":
            assert ours[name] == pytest.approx(expected, rel=1e-6, abs=1e-6), name
        else:
            assert abs(ours[name] - expected) <= 0.01 * (1 + abs(expected)), name
    if sum(case["counts"]) >= 10:
        assert case.get("elo_degenerate") in (None, ours["degenerate"])
    else:
        assert ours["degenerate"]


FISHTEST = [
    ([1351, 2942, 1477], "logistic", 0, 10, (2.524246, 7.588188, 6.276671, 0.991118)),
    ([1500, 4000, 1450], "logistic", 0, 5, (-3.389524, -2.49958, 5.322045, 0.178622)),
    ([410, 980, 472], "normalized", 0, 10, (1.822048, 11.573025, 10.864054, 0.981695)),
    ([591, 2163, 716], "bayeselo", 0, 6, (2.986174, 12.521109, 7.092605, 0.999733)),
    ([13624, 34333, 13543], "bayeselo", -3, 1, (0.73276, -0.457598, 1.825038, 0.31156)),
    ([330, 700, 300], "logistic", -10, -5, (-0.039353, -7.838222, 12.85663, 0.115873)),
    ([45, 310, 702, 362, 58], "logistic", 0, 5, (2.227272, 9.176126, 7.581791, 0.991192)),
    ([45, 310, 702, 362, 58], "normalized", 0, 5, (1.54703, 9.176126, 7.581791, 0.991192)),
    ([39, 2226, 31451, 2412, 40], "logistic", 0.2, 0.9, (2.162543, 0.902981, 0.662531, 0.996222)),
    ([12, 48, 95, 70, 25], "logistic", 0, 20, (3.674972, 33.456849, 22.057509, 0.99863)),
    ([60, 200, 480, 200, 60], "normalized", 0, 5, (-0.207105, 0, 10.103134, 0.5)),
]
"""What official-stockfish/fishtest computes: the LLR, the Elo, its error and the LOS."""


@pytest.mark.parametrize(("counts", "model", "elo0", "elo1", "figures"), FISHTEST)
def test_the_figures_are_fishtests(counts, model, elo0, elo1, figures):
    ours = stats(counts, f"--model={model}", f"--elo0={elo0}", f"--elo1={elo1}")
    found = [ours[name] for name in ("llr", "elo", "elo_error", "los")]
    assert found == pytest.approx(figures, abs=1e-5)


@pytest.mark.parametrize(
    ("counts", "elo1", "model", "llr"),
    [
        ([365, 16618, 36229, 16974, 390], 2, "normalized", 2.25),
        ([0, 0, 0, 0, 3], 5, "logistic", 0.043),
        ([0, 1000, 0], 5, "logistic", -14.48),
    ],
)
def test_known_values(counts, elo1, model, llr):
    assert stats(counts, "--elo1", elo1, "--model", model)["llr"] == pytest.approx(llr, abs=0.005)


@pytest.mark.parametrize(
    ("rounds", "wins"), [(150, (20.6641, 131.3312)), (1000, (451.3172, 561.9843))]
)
def test_walds_table(rounds, wins):
    found = cli_json("stats", "--wald", 0.5, 0.5133, "--rounds", rounds)
    assert (found["lower_wins"], found["upper_wins"]) == pytest.approx(wins, abs=1e-4)
    assert (found["expected_rounds"], found["fixed_rounds"]) == pytest.approx((7490, 15290), abs=5)


def test_unequal_error_rates_set_each_bound():
    found = stats([1, 1, 1], "--alpha", 0.01, "--beta", 0.2)
    assert (found["lower"], found["upper"]) == pytest.approx((math.log(0.2 / 0.99), math.log(80)))


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--counts 144,3,1,0,0 --elo0 -1500 --elo1 -500", 1),
        ("--counts 1,2,3,4,5 --model bayeselo", 1),
        ("--counts 1,2,3 --elo1 nan", 2),
        ("--counts 1,2,3 --elo1 0", 1),
        ("--counts 1,2,3 --alpha 0", 1),
        ("--wald 0.6 0.5 --rounds 9", 1),
        ("--counts 1,2", 2),
        ("--counts 1,-2,3", 2),
        ("--wald 0.5 0.6", 2),
    ],
)
def test_refusals(flags, status):
    result = run_cli("stats", *flags.split())
    assert (result.exit_code, result.stdout) == (status, "")


COUNTS = st.sampled_from([0, 0, 1, 7, 500, 10**6, 10**12])


@given(
    st.lists(COUNTS, min_size=3, max_size=3) | st.lists(COUNTS, min_size=5, max_size=5),
    st.floats(-1000, 1000) | st.floats(-200, 200),
    st.floats(-200, 200),
    st.sampled_from(Model),
)
def test_any_counts_give_a_finite_mirrored_answer_or_a_refusal(counts, elo0, elo1, model):
    assert all(map(math.isfinite, estimate(Sample.of(counts).summary)))
    try:
        ratio = Sprt(elo0, elo1, model=model).llr(Sample.of(counts))
    except UserError:
        return
    mirrored = Sprt(-elo0, -elo1, model=model).llr(Sample.of(counts[::-1]))
    assert ratio == pytest.approx(mirrored, rel=1e-4, abs=1e-9 * sum(counts) + 1e-6)


def simulate(sprt, elo, runs, kind="pairs", three_way=False):
    rng, findings, games = random.Random(f"{sprt}{elo}{kind}"), [], 0
    for _ in range(runs):
        test = SequentialTest(sprt, three_way)
        counts, points, played = [0] * {"singles": 3, "pairs": 5, "third": 9}[kind], 0, 0
        while test.finding is Finding.UNDECIDED:
            if kind == "third":
                a, b = pair(rng, 100 + elo / 2), pair(rng, 100 - elo / 2)
                counts[4 + a - b] += 1
                points, played = points + a + b, played + 4
                test.update(Sample.of_differences(counts, (points + 1) / (2 * played + 2)))
                continue
            for cell in (
                [pair(rng, elo)] if kind == "pairs" else [half_points(rng, elo) for _ in "ab"]
            ):
                counts[cell] += 1
            played += 2
            test.update(Sample.of(counts))
        findings.append(test.finding)
        games += played
    return {finding: findings.count(finding) / runs for finding in Finding}, games / runs


def within(rate, promised, runs):
    """At most the promised rate, allowing for the simulation's own noise, and not far below."""
    noise = math.sqrt(promised * (1 - promised) / runs)
    return promised / 4 < rate <= promised + 2 * noise


@pytest.mark.parametrize(
    ("kind", "model", "alpha", "beta"),
    [
        ("pairs", Model.LOGISTIC, 0.05, 0.05),
        ("pairs", Model.LOGISTIC, 0.02, 0.2),
        ("pairs", Model.NORMALIZED, 0.2, 0.05),
        ("singles", Model.LOGISTIC, 0.05, 0.1),
        ("third", Model.LOGISTIC, 0.1, 0.1),
    ],
)
def test_error_rates_keep_to_alpha_and_beta(kind, model, alpha, beta):
    elo1, runs = 100 if kind == "third" else 60, 200 if model is Model.NORMALIZED else 300
    nelo = (
        (score_of(elo1) - 0.5) / math.sqrt(0.175 - 0.05**2 - (score_of(elo1) - 0.5) ** 2) * 347.44
    )
    sprt = Sprt(0, nelo if model is Model.NORMALIZED else elo1, alpha, beta, model)
    under_h0, games = simulate(sprt, 0, runs, kind)
    under_h1, _ = simulate(sprt, elo1, runs, kind)
    assert within(under_h0[Finding.A_BETTER], alpha, runs)
    assert within(under_h1[Finding.NOT_BETTER], beta, runs)
    assert 0.8 < games / (plan(sprt).under_h0 * (4 if kind == "third" else 1)) < 1.6


@pytest.mark.parametrize(
    ("elo", "truth"), [(80, Finding.A_BETTER), (-80, Finding.B_BETTER), (0, Finding.NO_DIFFERENCE)]
)
def test_three_way_finds_each_truth(elo, truth):
    shares, _ = simulate(Sprt(0, 80, model=Model.LOGISTIC), elo, 400, three_way=True)
    assert within(1 - shares[truth], 0.05, 400)


@pytest.mark.parametrize(("elo", "three_way"), [(0, False), (20, False), (50, False), (40, True)])
def test_the_interval_after_a_stop_holds_the_truth(elo, three_way):
    runs = 500
    found = [stopped(Sprt(0, 50, model=Model.LOGISTIC), elo, n, three_way) for n in range(runs)]
    assert 0.93 <= sum(own.elo_low < elo < own.elo_high for own in found) / runs <= 0.975
    assert 0.44 < sum(own.elo > elo for own in found) / runs < 0.56


def test_judged_scores_keep_to_alpha_and_cover_the_truth():
    sprt, runs = Sprt(0, 30, model=Model.LOGISTIC), 300
    findings, covered = zip(*(judged(sprt, 0, n) for n in range(runs)), strict=True)
    assert within(findings.count(Finding.A_BETTER) / runs, sprt.alpha, runs)
    assert sum(covered) >= 0.93 * runs
    findings, covered = zip(*(judged(sprt, 30, n) for n in range(runs)), strict=True)
    assert findings.count(Finding.A_BETTER) >= 0.9 * runs
    assert sum(covered) >= 0.93 * runs
