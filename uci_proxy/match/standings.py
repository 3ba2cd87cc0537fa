"""The evidence in a comparison of sides A and B, and the test that runs on it."""

from dataclasses import dataclass

from uci_proxy.errors import UserError
from uci_proxy.match.table import Round
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.planning import Plan, llr_variance, plan, steps_left
from uci_proxy.stats.sample import Estimate, Sample, estimate
from uci_proxy.stats.sprt import SequentialTest, Sprt

A, B = 0, 1


@dataclass(frozen=True)
class Question:
    sprt: Sprt
    three_way: bool = False
    single_games: bool = False
    max_games: int = 0
    """0 is no limit."""
    play_all: bool = False
    """Go on to `max_games` after a verdict, for an Elo that stopping has not biased."""


class Standings:
    def __init__(self, question: Question, third_party: bool) -> None:
        self.single_games = question.single_games or question.sprt.model is Model.BAYESELO
        if third_party and self.single_games:
            raise UserError("--opponent compares pairs. Leave out --single and --model bayeselo.")
        round_games = 4 if third_party else 2
        if 0 < question.max_games < round_games or (question.play_all and not question.max_games):
            raise UserError(f"this match needs --max-games of at least {round_games}.")
        self.round_limit = question.max_games // round_games or None
        self.question, self.third_party = question, third_party
        self.test = SequentialTest(question.sprt, question.three_way)
        self.counted_games = 0
        self.singles = [0] * 3
        self.pairs = [0] * 5
        self.differences = [0] * 9
        self._half_points = 0

    def add(self, finished: Round, fresh: list[bool]) -> None:
        """A round that holds a repeated game is no evidence, so all of it is left out."""
        if not all(fresh):
            return
        self.counted_games += len(finished.games)
        first_pair = [game.result_for(A) for game in finished.games[:2]]
        self.pairs[sum(first_pair)] += 1
        if self.third_party:
            others = sum(game.result_for(B) for game in finished.games[2:])
            self.differences[4 + sum(first_pair) - others] += 1
            self._half_points += sum(first_pair) + others
        for half_points in first_pair:
            self.singles[half_points] += 1
        self.test.update(self._sample())

    def _sample(self) -> Sample:
        if self.third_party:
            pooled = (self._half_points + 1) / (2 * self.counted_games + 2)
            return Sample.of_differences(self.differences, pooled)
        return Sample.of(self.singles if self.single_games else self.pairs)

    @property
    def estimate(self) -> Estimate:
        return estimate(self._sample())

    @property
    def _cost(self) -> int:
        """A difference of two scores takes four times the games of a direct match."""
        return 4 if self.third_party else 1

    @property
    def plan(self) -> Plan:
        return Plan(*(self._cost * games for games in plan(self.test.sprt)))

    def games_left(self, played: int) -> float:
        """A guess, from the LLR's course so far."""
        room = self.question.max_games - played if self.question.max_games else float("inf")
        if self.question.play_all:
            return room
        variance, bounds = llr_variance(self.test.sprt) / self._cost, self.test.sprt.bounds
        guesses = (
            steps_left(ratio, bounds, ratio / max(self.counted_games, 20), variance)
            for ratio in self.test.open_llrs
        )
        return min(room, max(guesses, default=0))
