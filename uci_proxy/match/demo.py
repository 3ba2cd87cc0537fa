"""Play quick games through a real proxy process, as a GUI would, so that a book learns."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from uci_proxy.book.store import Book
from uci_proxy.engine.client import EngineClient
from uci_proxy.engine.command import STAND_IN, join_command
from uci_proxy.errors import UserError
from uci_proxy.folders import PACKAGE, starter_book
from uci_proxy.game.result import Tally
from uci_proxy.match.game import Seat, play_game
from uci_proxy.match.setup import Adjudication, Limits, Streak

ADJUDICATION = Adjudication(Streak(600, 3), Streak(10, 8, 40), max_moves=100)


def quick_limits(engine: list[str]) -> Limits:
    # The movetime is for engines that ignore nodes.
    return Limits(nodes=30 if engine == STAND_IN else 1000, movetime=20)


def proxy_command(engine: list[str], book: Path, config: Path) -> list[str]:
    # Run as a script, so that it works from a checkout that is not installed.
    launch = (
        f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import uci_proxy.cli as c; c.main()"
    )
    flags = ["--engine", join_command(engine), "--book", str(book), "--config", str(config)]
    return [sys.executable, "-c", launch, *flags]


def play_through_proxy(engine: list[str], book: Path, games: int) -> Iterator[Tally]:
    """The proxy plays the bare engine. Yields its score after each game."""
    limits = quick_limits(engine)
    # An empty config keeps the user's own settings out of the demo.
    config = book.with_name("config.toml")
    config.touch()
    Book.write(book, create=True, seed=starter_book()).close()
    score = Tally()
    with (
        EngineClient(proxy_command(engine, book, config), {"OwnBook": "true"}) as proxy,
        EngineClient(engine, {}) as bare,
    ):
        for number in range(games):
            color = number % 2 == 0
            seats = [Seat(proxy), Seat(bare)]
            for seat in seats:
                seat.engine.new_game()
            played = play_game(
                seats if color else seats[::-1], limits, ADJUDICATION, random.Random()
            )
            if played.verdict.forfeit:
                raise UserError(f"a game ended in a {played.verdict.reason}: {played.detail}")
            tally = played.verdict.result.tally(color)
            proxy.send(f"gameover {('win', 'draw', 'lose')[tally.index(1)]}")
            score = score.plus(tally)
            yield score
