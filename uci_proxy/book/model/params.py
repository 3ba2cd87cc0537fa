"""Every tunable, with its meaning and its evidence. docs/model.md has the whole model.

A number is either *measured*, as docs/maintainers/evidence.md shows, or a test fails without it.
Scores run from 0 to 1, and weights are in games. After a change, raise `CACHE_VERSION` and pack
the starter book again.
"""

from typing import NamedTuple

from uci_proxy.stats.choice import Skill

GAME_VARIANCE = 0.2
"""Of one result, with a fifth of the games drawn."""


class ModelParams(NamedTuple):
    prior_games: float = 40.0
    """The weight of the position's mean in an imported move's prior. Measured."""
    rarity_penalty: float = 0.025
    """Off that prior, for each factor of e by which a move is rarer than the main one. Measured."""

    search_error: float = 0.05
    """Of Stockfish's score after 1,000 nodes. Sixteen times the nodes halve it. Measured."""
    ordinary_nodes: float = 30.0
    """So many nodes of an engine that is not measured count as one of Stockfish's. Measured."""
    error_cost: float = 0.7
    """The share of a search's error that its move loses in play. Measured."""
    safe_nodes: float = 8.0
    """A move of a safe class loses as little as one from so many times the nodes. Measured."""
    chessdb_nodes: int = 1500
    """A score of chessdb lies as far from Stockfish's as one after so many nodes. Measured."""
    move_spread: float = 0.012
    """How far moves differ in play beyond what any search shows. Measured."""
    saved_move: float = 0.009
    """The worth of one move's time at 2+0.02. It halves with 32 times the nodes. Measured."""
    theory_games: float = 10.0
    """Half of all books end where the theory table has this many games. Measured."""
    thinking_skill: Skill = Skill(0.009, 0.8)
    """With which an engine that thinks picks among an analysis's moves. Measured."""

    kept_searches: int = 4
    """So many of a game's searches after the book become book moves."""
    exit_spread: float = 0.055
    """How far the games after one move differ in their score at the book's end. Measured."""
    ahead_games: float = 4.5
    """The games after which the book moves that the opponent really had count half. Measured."""
    result_games: float = 200.0
    """And after which their results count half, beside a search."""
    usual_games: float = 30.0
    """A run of bad games is blamed on its moves, until so many show it to be usual there."""
    recent_games: int = 150
    """Only a move's latest games count, so that the book follows an opponent who changes."""

    sound_margin: float = 0.1
    """A book move may score this much below the best search in its position, and no more."""
    bad_score: float = 0.35
    """Below it we stand badly: a lost game has turned, and an unsearched move is not played."""
    differing_moves: int = 8
    """In one of so many last moves of the opening, the engine leaves a lost game."""
    sharpness: float = 2.0
    """Gaps between backed-up moves count so many times over, as variety costs depth. Measured."""


class GrowthParams(NamedTuple):
    """Where `book grow` spends its searches. They change no move's value."""

    predicted_games: float = 10.0
    """The weight of the predicted replies, beside those that we met."""
    opponent_games: float = 1.0
    """The same against one opponent, for each different reply that it has given. Measured."""
    unsearched_games: float = 0.25
    """In its place where the opponent thinks, and no search predicts that. Measured."""
    theory_power: float = 0.7
    """One opponent's book spreads its moves like theory's shares to this power. Measured."""
    unforeseen_shares: tuple[float, float] = (0.014, 0.04)
    """Of a book's replies in a new position, and of a thinking engine's. Measured."""
    answered_share: float = 0.8
    """Where no reply is predicted, the chance of those that are answered or were met. Measured."""
    reply_half_life: float = 32.0
    """In later games through the same position."""
    unforeseen_reply: float = 0.004
    """The chance of each legal reply that nothing predicts."""
    lost_game_reach: float = 0.1
    """A lost game's opening is analysed as if this share of all games came there, and another
    game's as if its square did."""
    variety_reaches: tuple[float, float] = (0.01, 0.2)
    """A first analysis has one more line from each of these shares of the games on."""


PARAMS, GROWTH = ModelParams(), GrowthParams()
