"""From a position's evidence to a Dirichlet posterior over each move's win, draw and loss."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from uci_proxy.book.evidence import THINKING, Evidence, Mark
from uci_proxy.book.experience import Experience, Origin
from uci_proxy.book.occasion import ANY_OCCASION, Occasion
from uci_proxy.stats.choice import USUAL_SKILL

PRIOR_GAMES = 40.0
"""Sound moves differ by a few per cent, so a handful of games must count for little."""
RARITY_PENALTY = 0.025
"""Score taken off the prior for each factor of e by which a move is rarer than the main one."""
FORFEIT_WEIGHT = 0.1
THINKING_SCORE = 0.35
"""Where the engine has given no evaluation, a move must promise this much to be played."""
FOUND_MARGIN = 0.04
SOUND_MARGIN = 0.1
"""How far below the engine's evaluation a move may fall: one from play, and any other."""
_DECIDED = 0.96
_NEUTRAL = (6.0, 8.0, 6.0)
_SMALLEST_SHARE = 0.02
_BAN, _PREFER, _ANALYSIS = Mark.BAN.value, Mark.PREFER.value, Origin.ANALYSIS.value


class Posterior(NamedTuple):
    wins: float
    draws: float
    losses: float

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


_NO_PRIOR = Posterior(0.0, 0.0, 0.0)
_USUAL_DRAWS = _NEUTRAL[1] / sum(_NEUTRAL)


def priors(
    moves: Mapping[str, Evidence], frequency: float, imported_cap: int
) -> dict[str, Posterior]:
    """Before any game of ours: for the preferred moves, or else the common enough ones."""
    wins, draws, losses = _NEUTRAL
    most, heaviest, preferred = 0, 0.0, False
    for (won, drawn, lost), _, _, _, weight, mark, _ in moves.values():
        wins, draws, losses = wins + won, draws + drawn, losses + lost
        if mark != _BAN:
            most, heaviest = max(most, won + drawn + lost), max(heaviest, weight)
            preferred |= mark == _PREFER
    total = wins + draws + losses
    mean = (wins + draws / 2) / total
    found = {}
    for move, ((won, drawn, lost), _, _, _, weight, mark, _) in moves.items():
        games = won + drawn + lost
        popularity = float(mark == _PREFER)
        if not preferred and mark != _BAN:
            popularity = max(games and games / most, weight and weight / heaviest)
        if not popularity or popularity < frequency:
            continue
        # A rare move keeps the position's ratio of wins to draws, and loses more often.
        kept = max(_SMALLEST_SHARE, 1 + RARITY_PENALTY * math.log(popularity) / mean)
        win, draw = PRIOR_GAMES * kept * wins / total, PRIOR_GAMES * kept * draws / total
        loss = PRIOR_GAMES - win - draw
        share = imported_cap / games if 0 < imported_cap < games else 1.0
        found[move] = Posterior(win + share * won, draw + share * drawn, loss + share * lost)
    return found


def analysed_prior(moves: Mapping[str, Evidence], move: str) -> Posterior | None:
    """For a move that only analysis has found, the choice model says how rare it would be."""
    own, best = moves[move].experience, moves[THINKING].experience if THINKING in moves else None
    if not own or not best or own.origin != _ANALYSIS or own.evaluation is None:
        return None
    gap = best.score - own.evaluation
    score = best.score - max(gap, RARITY_PENALTY * USUAL_SKILL.rarity(gap))
    score = max(_SMALLEST_SHARE, min(score, 1 - _SMALLEST_SHARE))
    return _shaped(PRIOR_GAMES, score, _USUAL_DRAWS)


def posteriors(
    moves: Mapping[str, Evidence],
    frequency: float,
    imported_cap: int,
    occasion: Occasion = ANY_OCCASION,
) -> dict[str, Posterior]:
    """For the moves that may be played."""
    listed = priors(moves, frequency, imported_cap)
    is_open = not listed or moves[next(iter(listed))].mark != _PREFER
    found = {}
    for move, own in moves.items():
        played, forfeited, mark, experience = own.played, own.forfeited, own.mark, own.experience
        prior = listed.get(move)
        if not (prior or (is_open and experience and mark != _BAN and experience.suits(occasion))):
            continue
        wins, draws, losses = prior or analysed_prior(moves, move) or _NO_PRIOR
        wins += FORFEIT_WEIGHT * forfeited[0]
        draws += FORFEIT_WEIGHT * forfeited[1]
        losses += FORFEIT_WEIGHT * forfeited[2]
        if experience:
            found[move] = _updated(wins, draws, losses, experience)
        else:
            found[move] = Posterior(wins + played[0], draws + played[1], losses + played[2])
    return found


def _updated(wins: float, draws: float, losses: float, experience: Experience) -> Posterior:
    """An evaluation tells nothing about draws, so their share comes from games alone."""
    before = wins + draws + losses
    total = before + experience.weight
    score = (wins + draws / 2 + experience.score * experience.weight) / total
    filler = max(0.0, PRIOR_GAMES - before)
    drawn = (draws + filler * _USUAL_DRAWS + experience.draws) / (
        before + filler + experience.games
    )
    return _shaped(total, score, drawn)


def _shaped(games: float, score: float, drawn: float) -> Posterior:
    drawn = min(drawn, 1.98 * min(score, 1 - score))
    return Posterior(games * (score - drawn / 2), games * drawn, games * (1 - score - drawn / 2))


def is_better_to_think(moves: Mapping[str, Evidence], known: Mapping[str, Posterior]) -> bool:
    """A preferred move is played whatever it scores."""
    return not any(
        known[move].score >= thinking_bar(moves, move) or moves[move].mark == _PREFER
        for move in known
    )


def is_decided(moves: Mapping[str, Evidence]) -> bool:
    """Scores then no longer tell a mate from a move that merely keeps the win."""
    thinking = moves[THINKING].experience if THINKING in moves else None
    return thinking is not None and abs(thinking.score - 0.5) > _DECIDED - 0.5


def thinking_bar(moves: Mapping[str, Evidence], move: str) -> float:
    """What `move` must promise to be better than leaving the book here."""
    thinking = moves.get(THINKING)
    if not thinking:
        return THINKING_SCORE
    if is_decided(moves):
        return math.inf
    if thinking.experience:
        own = moves[move].experience
        is_found = own and own.origin == Origin.PLAY and not moves[move].is_imported
        return thinking.experience.score - (FOUND_MARGIN if is_found else SOUND_MARGIN)
    # Results only lower it: against a far stronger opponent everything loses, and that is no
    # reason to stay out of the book.
    played = thinking.played
    points = PRIOR_GAMES * THINKING_SCORE + played.wins + played.draws / 2
    return min(THINKING_SCORE, points / (PRIOR_GAMES + played.games))
