"""Sequential tests: their hypotheses, their bounds, and their verdicts."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from uci_proxy.errors import UserError
from uci_proxy.stats.judged import JudgedSample
from uci_proxy.stats.likelihood import Model, llr, mean_under
from uci_proxy.stats.sample import Sample
from uci_proxy.stats.stopping import Stop

LARGEST_BOUND = {Model.NORMALIZED: 200, Model.LOGISTIC: 1000, Model.BAYESELO: 1000}
"""Past about 230 the normalized model has no solution for pairs."""


class Decision(StrEnum):
    H0 = "H0"
    H1 = "H1"
    CONTINUE = "continue"


class Finding(StrEnum):
    A_BETTER = "A is better"
    B_BETTER = "B is better"
    NOT_BETTER = "A is not better"
    NO_DIFFERENCE = "no difference as large as the bound"
    UNDECIDED = "undecided"

    @property
    def decision(self) -> Decision:
        """On the question whether A is better."""
        if self is Finding.UNDECIDED:
            return Decision.CONTINUE
        return Decision.H1 if self is Finding.A_BETTER else Decision.H0


def wald_bounds(alpha: float, beta: float) -> tuple[float, float]:
    if not (alpha >= 1e-12 and beta >= 1e-12 and alpha + beta < 1):
        raise UserError("--alpha and --beta must be above 0 and sum to less than 1. Try 0.05.")
    return math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha)


@dataclass(frozen=True)
class Sprt:
    """H0: the difference is `elo0`. H1: it is `elo1`."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    model: Model = Model.NORMALIZED

    def __post_init__(self) -> None:
        wald_bounds(self.alpha, self.beta)
        largest = LARGEST_BOUND[self.model]
        if not (abs(self.elo0) <= largest and abs(self.elo1) <= largest):
            raise UserError(
                f"{self.model} bounds must lie within {largest} of 0. Choose smaller ones."
            )
        if not abs(self.elo1 - self.elo0) >= 1e-6:
            raise UserError("--elo0 and --elo1 are equal. Make --elo1 the larger.")

    @property
    def bounds(self) -> tuple[float, float]:
        return wald_bounds(self.alpha, self.beta)

    def llr(self, sample: Sample | JudgedSample) -> float:
        return llr(sample, self.elo0, self.elo1, self.model)

    def decide(self, ratio: float) -> Decision:
        lower, upper = self.bounds
        if lower < ratio < upper:
            return Decision.CONTINUE
        return Decision.H1 if ratio >= upper else Decision.H0


class SequentialTest:
    """Fed a growing sample; each of its tests keeps its first decision.

    Three-way, after Sobel and Wald, it tests 0 against `elo1` and 0 against `-elo1` at once,
    each at half of alpha.
    """

    def __init__(self, sprt: Sprt, three_way: bool = False) -> None:
        if sprt.elo1 < sprt.elo0:
            raise UserError("--elo1 is below --elo0. Swap them.")
        if three_way and sprt.elo0 != 0:
            raise UserError("the three-way test compares 0 with +-elo1. Leave out --elo0.")
        self.three_way = three_way
        self.sprt = replace(sprt, alpha=sprt.alpha / 2) if three_way else sprt
        self._tests = [self.sprt, replace(self.sprt, elo1=-sprt.elo1)][: 1 + three_way]
        self._decisions = [Decision.CONTINUE] * len(self._tests)
        self.llrs = [0.0] * len(self._tests)

    def update(self, sample: Sample | JudgedSample, may_decide: bool = True) -> None:
        if self.finding is Finding.UNDECIDED:
            for index, test in enumerate(self._tests):
                if self._decisions[index] is Decision.CONTINUE:
                    self.llrs[index] = test.llr(sample)
                    if may_decide:
                        self._decisions[index] = test.decide(self.llrs[index])

    def stops(self, sample: Sample | JudgedSample) -> list[Stop]:
        """Where it stands between its bounds, given the sample that it last saw.

        Where a three-way test found no difference, its upper test comes first and then its lower.
        """
        indexes = range(len(self._tests))
        if self.finding is not Finding.NO_DIFFERENCE:
            indexes = range(leading := max(indexes, key=self.llrs.__getitem__), leading + 1)
        stops = (self._stop(sample, index) for index in indexes)
        return [stop for stop in stops if stop.scores[0] != stop.scores[1]]

    def _stop(self, sample: Sample | JudgedSample, leading: int) -> Stop:
        test = self._tests[leading]
        low, high = (mean_under(sample, elo, test.model) for elo in (test.elo0, test.elo1))
        crossed = {Decision.H0: -1, Decision.CONTINUE: 0, Decision.H1: 1}[self._decisions[leading]]
        return Stop((low, high), test.bounds, crossed)

    @property
    def finding(self) -> Finding:
        if Decision.H1 in self._decisions:
            return Finding.A_BETTER if self._decisions[0] is Decision.H1 else Finding.B_BETTER
        if Decision.CONTINUE in self._decisions:
            return Finding.UNDECIDED
        return Finding.NO_DIFFERENCE if self.three_way else Finding.NOT_BETTER

    @property
    def open_llrs(self) -> list[float]:
        pairs = zip(self.llrs, self._decisions, strict=True)
        return [ratio for ratio, decision in pairs if decision is Decision.CONTINUE]
