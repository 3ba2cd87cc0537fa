"""What each engine's centipawns are worth, and how strong each opponent is."""

import math

from uci_proxy.book.occasion import ANYONE, name_id
from uci_proxy.book.store import Book
from uci_proxy.book.visits import half_points, opponent_id, searched_plies
from uci_proxy.game.analysis import DECISIVE_CP, centipawns
from uci_proxy.game.record import GameRecord
from uci_proxy.stats.curve import Bin, expected_score, fit_slope

_BIN_CP = 40
_LARGEST_CP = 600
_HANDICAP_GAMES = 30
_LINES_FAULT = 0.1
"""A shortfall up to this is blamed on the lines played, so that the book tries others."""


def calibration_keys(record: GameRecord) -> list[tuple[int, int, int]]:
    """Opponent, engine and the evaluation on leaving the book: where a result is counted."""
    if half_points(record) is None:
        return []
    notes = (record.notes[ply] for ply in searched_plies(record))
    cp = next((cp for n in notes if (cp := centipawns(n.cp, n.mate)) is not None), None)
    engine = ANYONE if cp is None else name_id(record.engine)
    rounded = _BIN_CP * round(max(-_LARGEST_CP, min(cp or 0, _LARGEST_CP)) / _BIN_CP)
    return [(opponent, engine, rounded) for opponent in {ANYONE, opponent_id(record)}]


class Scales:
    """Read once, so make a new one after new games."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._slopes: dict[int, float] = {}
        self._handicaps: dict[int, float] = {}

    def slope(self, engine: int) -> float:
        if engine not in self._slopes:
            rows = self._book.db.execute(
                "SELECT cp, games, half_points / 2.0 FROM calibration"
                " WHERE opponent = ? AND engine = ?",
                (ANYONE, engine),
            )
            self._slopes[engine] = fit_slope(list(map(Bin._make, rows)))
        return self._slopes[engine]

    def score(self, engine: int, cp: int) -> float:
        return float(cp > 0) if abs(cp) >= DECISIVE_CP else expected_score(cp, self.slope(engine))

    def rescaled(self, value: float, engine: int, old_slope: float) -> float:
        """What a value that was made under an earlier fit would about be under today's."""
        slope = self.slope(engine)
        if slope == old_slope or not 0 < value < 1:
            return value
        return expected_score(math.log(value / (1 - value)) / old_slope, slope)

    def handicap(self, opponent: int) -> float:
        """How far results against it lie above the evaluations, whatever the opening."""
        if opponent not in self._handicaps:
            rows = self._book.db.execute(
                "SELECT engine, cp, games, half_points FROM calibration WHERE opponent = ?",
                (opponent,),
            ).fetchall()
            surplus = sum(half / 2 - games * self.score(e, cp) for e, cp, games, half in rows)
            mean = surplus / (_HANDICAP_GAMES + sum(row[2] for row in rows))
            self._handicaps[opponent] = math.copysign(max(0.0, abs(mean) - _LINES_FAULT), mean)
        return self._handicaps[opponent]
