"""The demo's setting: one in which a book learns enough in half a minute to prove it."""

from dataclasses import replace

from uci_proxy.engine.command import STAND_IN, engine_command, join_command
from uci_proxy.engine.spec import Engine
from uci_proxy.match.lineup import Conditions
from uci_proxy.match.setup import Adjudication, Limits, Streak

GAMES = 400
_NODES = 200
_ADJUDICATION = Adjudication(Streak(500, 2), Streak(10, 8, 40), max_moves=100)


def demo_conditions(engine: Engine, nodes: int = _NODES) -> Conditions:
    if engine_command(engine.command) == STAND_IN:
        # Under its own name no book learns from it, but the demo's book is thrown away.
        engine, nodes = replace(engine, command=join_command([*STAND_IN, "demo stand-in"])), 30
    return Conditions(Limits(nodes=nodes), _ADJUDICATION, engine.at_full_strength())
