"""Start an engine for matches or analysis, and find out its habits before any clock runs."""

import contextlib

from uci_proxy.engine.client import EngineClient, EngineFailure
from uci_proxy.engine.command import engine_command
from uci_proxy.engine.spec import Engine
from uci_proxy.errors import UserError
from uci_proxy.uci.lines import final_evaluation, host_text, reported_nodes

_BLACK_AHEAD = "position fen rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR b KQkq - 0 1"
_BLACK_BEHIND = "position fen rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - 0 1"
_TRIAL_SECONDS = 1.0
_TRIAL_NODES = 1000
_FAR_OFF = 20
_cannot_search: set[str] = set()
"""Commands whose first search failed. Their games will show how, so it is not waited for again."""


def start_engine(engine: Engine, patience: float) -> EngineClient:
    """A first search, with `patience` seconds, lets it load and shows whose side it scores for."""
    client = EngineClient(engine_command(engine.command), engine)
    try:
        client.set_up()
    except BaseException:
        client.close()
        raise
    if not can_search(engine):
        return client
    try:
        client.scores_for_white = bool(_scores_for_white(client, patience))
        client.new_game()
    except EngineFailure:
        client.close()
        _cannot_search.add(engine.command)
        return start_engine(engine, patience)
    return client


def probe_score_side(engine: Engine, name: str) -> bool | None:
    """Whether the engine of that name scores for White. None if it does not tell."""
    with (
        contextlib.suppress(UserError),
        EngineClient(engine_command(engine.command), engine) as own,
    ):
        if host_text(own.handshake.name) == name:
            own.set_up()
            return _scores_for_white(own, engine.start_timeout)
    return None


def _scores_for_white(client: EngineClient, patience: float) -> bool | None:
    ahead, behind = (_score(client, own, patience) for own in (_BLACK_AHEAD, _BLACK_BEHIND))
    return ahead < 0 if ahead * behind < 0 else None


def can_search(engine: Engine) -> bool:
    return engine.command not in _cannot_search


def _score(client: EngineClient, position: str, patience: float) -> int:
    reply = client.search_for(position, "go depth 2", _TRIAL_SECONDS, patience)
    cp, mate, *_ = final_evaluation(reply.infos)
    return cp or mate or 0


def nodes_problem(client: EngineClient, patience: float) -> str:
    """How the engine ignores `go nodes`, with the cure; empty if it obeys, or does not tell."""
    go = f"go nodes {_TRIAL_NODES}"
    reply = client.search_for("position startpos", go, _TRIAL_SECONDS, patience)
    nodes, depth = reported_nodes(reply.infos), final_evaluation(reply.infos).depth
    if nodes is None:
        return ""
    if reply.was_stopped and nodes > _FAR_OFF * _TRIAL_NODES:
        habit = "searches until it is stopped"
    elif not reply.was_stopped and depth == 1 and _FAR_OFF * nodes < _TRIAL_NODES:
        habit = "stops at depth 1"
    else:
        return ""
    return f"{client.name} ignores --nodes: it {habit}. Use --movetime, --depth or a clock."
