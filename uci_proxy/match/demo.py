"""Play quick games through a real proxy process, as a GUI would, so that a book learns."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import chess

from uci_proxy.engine.client import EngineClient
from uci_proxy.engine.command import STAND_IN, join_command
from uci_proxy.folders import PACKAGE
from uci_proxy.game.result import Result, Tally
from uci_proxy.game.verdicts import by_rules
from uci_proxy.uci.lines import position_line

_LAST_PLY = 200
_SEARCH_SECONDS = 30


def proxy_command(engine: list[str], book: Path, config: Path) -> list[str]:
    # Run as a script, so that it works from a checkout that is not installed.
    launch = (
        f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import uci_proxy.cli as c; c.main()"
    )
    flags = ["--engine", join_command(engine), "--book", str(book), "--config", str(config)]
    return [sys.executable, "-c", launch, *flags]


def play_through_proxy(engine: list[str], book: Path, games: int) -> Iterator[Tally]:
    """The proxy plays the bare engine. Yields its score after each game."""
    nodes = 60 if engine == STAND_IN else 1000
    # An empty config keeps the user's own settings out of the demo.
    config = book.with_name("config.toml")
    config.touch()
    score = Tally()
    with (
        EngineClient(proxy_command(engine, book, config), {"OwnBook": "true"}) as proxy,
        EngineClient(engine, {}) as bare,
    ):
        for number in range(games):
            color = number % 2 == 0
            result = _play({color: proxy, not color: bare}, nodes)
            tally = result.tally(color)
            proxy.send(f"gameover {('win', 'draw', 'lose')[tally.index(1)]}")
            score = score.plus(tally)
            yield score


def _play(players: dict[chess.Color, EngineClient], nodes: int) -> Result:
    for player in players.values():
        player.new_game()
    board = chess.Board()
    while board.ply() < _LAST_PLY:
        if verdict := by_rules(board):
            return verdict.result
        position = position_line(None, tuple(move.uci() for move in board.move_stack))
        go = f"go nodes {round(nodes * random.uniform(0.8, 1.2))} movetime 50"
        board.push_uci(players[board.turn].search(position, go, _SEARCH_SECONDS).move)
    return Result.DRAW
