"""Every tunable of the model, with its meaning and its evidence. docs/model.md has the whole.

The evidence is one of:

- *fitted*: measured, as docs/evidence.md shows;
- *ablated*: played without it by `benchmarks/ablation.py`, which finds no gain beyond its error;
- *world*: a test in `tests/book/test_learning.py`, whose truth is known, fails without it.

Scores run from 0 to 1, and weights are in games. Raise `CACHE_VERSION` with any change here.
"""

from typing import NamedTuple

from uci_proxy.stats.curve import USUAL_SLOPE

GAME_VARIANCE = 0.2
"""Of one result, with a fifth of the games drawn."""


class ModelParams(NamedTuple):
    prior_games: float = 40.0
    """The weight of the position's mean in an imported move's prior. Fitted."""
    rarity_penalty: float = 0.025
    """Off that prior, for each factor of e by which a move is rarer than the main one. Fitted."""

    slope: float = USUAL_SLOPE
    """Of the logistic curve from centipawns to score. Fitted by the judge of `--judge-at`."""
    unit_effort: int = 1000
    unit_games: float = 80.0
    """The weight of a search of `unit_effort`, or of unknown size. Fitted."""
    trust_power: float = 0.5
    """A search's weight grows with this power of its effort. Fitted."""
    least_trust: float = 0.5
    """A search stands in for another that weighs up to its own weight over this. World."""
    repeated_searches: float = 4.0
    """Searches of one move add up to this many times the largest; more only repeat it. World."""
    most_games: float = 1500.0
    """Evaluations share their errors, so all of them together approach this weight. World."""
    passed_over: float = 0.05
    """A move that an analysis does not list is this much worse than its last line. World."""
    kept_searches: int = 4
    """How many of a game's searches after the book count. Ablated."""

    thinking_skill: tuple[float, float] = (0.009, 0.8)
    """The `Skill` with which a search of its own picks among an analysis's moves. Fitted."""
    theory_games: float = 10.0
    """Half of all books end where the theory table has this many games. Fitted."""
    saved_move: float = 0.007
    saved_effort: int = 100_000
    """The worth of a book move that the opponent has to think about, up to this effort. Fitted."""
    varied_games: int = 50_000
    most_sharpness: int = 4
    """A gap counts once where the theory table has so many games, and more in rarer positions, by
    the root of their rarity. Ablated."""
    windfall: float = 0.003
    """Met mistakes raise a move for strangers by this, times the root of their makers. World."""
    unforeseen_visits: float = 1.0
    """The weight of the replies that nobody has played yet, beside one that was played. Ablated."""
    refuted_below: float = 0.44
    refutation_rise: float = 10.0
    """Opponents repeat a refutation, so a reply's weight grows by e^(rise x shortfall). A lost
    game turned where it last stood above that score. World."""

    half_life: float = 64.0
    """In later games with the same move, or for a reply through the same position. World."""
    scouting_half_life: float = 32.0
    """In later games with the same colour, of an opponent that we prepare for. World."""
    forfeit_weight: float = 0.1
    """A loss on time says little about the opening. World."""
    surprise: float = 6.0
    least_games: float = 30.0
    """Results beyond z² = `surprise` bring an evaluation's weight down, to this at least. World."""
    telling_surplus: float = 10.0
    """Good results do so only from this many points above it. World."""
    vouching_games: int = 20
    """Good results in so many games stand for a search of the size that they allowed. World."""
    par_games: float = 30.0
    """Games at the par of all others that a group of opponents starts with. World."""
    exit_spread: float = 0.058
    """The standard deviation of the score on leaving the book, after one early move. Fitted."""
    exit_games: float = 15.0
    """Games after which the evaluations in them count half, unless they `surprise`. Fitted."""
    lead_games: float = 7.0
    """And after which the book moves in them count half. Fitted."""

    kept_margin: float = 0.04
    sound_margin: float = 0.1
    """How far below the engine's view a move from play, and any other, is still played. World."""
    thinking_score: float = 0.35
    """What a move must promise where no trusted search gives a view. World."""
    decided: float = 0.96
    """Beyond it, scores no longer tell a mate from a move that merely keeps the win. World."""


PARAMS = ModelParams()
