"""Count a match's games, its repeats and its faults, and notice a match that is pointless."""

import hashlib
from collections import Counter, deque

from uci_proxy.errors import UserError
from uci_proxy.game.result import Tally
from uci_proxy.match.game import Fault
from uci_proxy.match.setup import Setup
from uci_proxy.match.table import Game, Round

STALE_ROUNDS = 30
FAULT_WINDOW = 12


class Census:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.games = 0
        self.scores = [Tally()] * len(setup.sides)
        self.faults: Counter[tuple[int, str]] = Counter()
        self.book_moves: Counter[int] = Counter()
        self._seen: set[bytes] = set()
        self._stale_rounds = 0
        self.engines: dict[int, str] = {}
        self._latest: deque[Game] = deque(maxlen=FAULT_WINDOW)

    @property
    def distinct_games(self) -> int:
        return len(self._seen)

    @property
    def only_repeats(self) -> bool:
        return self._stale_rounds >= STALE_ROUNDS

    def add(self, finished: Round) -> list[bool]:
        """For each game, whether its moves are new to this match."""
        fresh = [self._add_game(game) for game in finished.games]
        self._stale_rounds = 0 if all(fresh) else self._stale_rounds + 1
        return fresh

    def _add_game(self, game: Game) -> bool:
        moves, notes, verdict, _ = game.played
        self.games += 1
        self._latest.append(game)
        for ply, side in enumerate((game.white, game.black)):
            self.scores[side] = self.scores[side].plus(verdict.result.tally(ply == 0))
            self.book_moves[side] += sum(note.book for note in notes[ply::2])
        if verdict.forfeit:
            self.faults[game.offender, str(verdict.reason)] += 1
        before = len(self._seen)
        self._seen.add(hashlib.blake2b(" ".join(moves).encode(), digest_size=12).digest())
        return len(self._seen) > before

    def check_engines(self, finished: Round) -> None:
        """Every worker, and every resumption, must bring the same engines."""
        for game in finished.games:
            for side, name in zip((game.white, game.black), game.engines, strict=True):
                if self.engines.setdefault(side, name) != name:
                    raise UserError(
                        f"some games were played by {self.engines[side]} and some by {name}. "
                        "Install the same engine everywhere, or start again with --fresh."
                    )

    def check_health(self) -> None:
        """Raises when forfeits are the rule, since they then measure the set-up, not the books."""
        failed = [game for game in self._latest if game.played.verdict.forfeit]
        if not failed:
            return
        last = failed[-1].played
        # Each hang costs a whole watchdog period, so two are enough.
        enough = 2 if last.verdict.reason == Fault.HANG else 6
        if len(failed) >= enough and len(failed) >= 0.75 * len(self._latest):
            cure = "Check the engine, its options and the search limits."
            raise UserError(
                f"stopped, as {len(failed)} of the last {len(self._latest)} games were forfeited. "
                f"The last ({last.verdict.reason}): {last.detail.partition(' Check ')[0]} {cure}"
            )
