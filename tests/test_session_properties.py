"""For any order of host lines and engine crashes, the session answers everything once."""

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uci_proxy.book.selection import OutOfBook
from uci_proxy.proxy import actions as act
from uci_proxy.proxy.config import Config
from uci_proxy.proxy.options import Settings
from uci_proxy.proxy.player import BookMove
from uci_proxy.proxy.session import Session

HOST_LINES = [
    *["uci", "isready", "isready", "ucinewgame", "stop", "stop", "ponderhit", "gameover win"],
    *["go depth 1", "go depth 1", "go ponder", "go infinite", "go", "go searchmoves a2a3 depth 1"],
    *["position startpos", "position startpos moves a2a3", "position startpos moves a2a3 a7a5"],
    *["position startpos moves f2f3 e7e5 g2g4 d8h4", "position startpos moves e2e5", "nonsense"],
    "position fen 6k1/8/8/6K1/8/8/8/R6R w - - 0 1",
    *[f"setoption name EnginePath value {name}" for name in ("one", "two", "broken")],
    *[f"setoption name BookLearn value {value}" for value in ("true", "false")],
    "setoption name UCI_AnalyseMode value true",
    "setoption name OwnBook value false",
    "setoption name BookDepth value 2",
]
EVENTS = st.lists(st.sampled_from([*HOST_LINES, "CRASH", *["ENGINE"] * 12]), max_size=60)


class World:
    """A session with a well-behaved engine that speaks only when it is given a turn."""

    def __init__(self):
        self.session = Session(Config(), Settings(), self.ask_book, 0.0)
        self.to_host, self.from_engine = [], ["uciok"]
        self.searching = self.waiting = False
        self.alive = True

    @staticmethod
    def ask_book(board, _occasion, _ponder):
        if board.ply() < 2:
            return BookMove(min(board.legal_moves, key=chess.Move.uci), 0.5)
        return OutOfBook("past the book")

    def perform(self, actions):
        for action in actions:
            match action:
                case act.ToHost(line):
                    self.to_host.append(line)
                case act.ToEngine(line):
                    self.engine_hears(line)
                case act.StartEngine(command):
                    self.from_engine, self.searching, self.waiting = ["uciok"], False, False
                    self.alive = command != "broken"
                    if not self.alive:
                        self.from_engine = ["EXIT"]
                case act.EndEngine():
                    self.from_engine, self.alive = [], False
                case act.Learn(game) if game:
                    for record in game.records():
                        assert record.line.board().is_valid()

    def engine_hears(self, line):
        word = line.split()[0]
        if word == "isready":
            self.from_engine.append("readyok")
        elif word in ("go", "position", "ucinewgame"):
            assert not self.searching, f"{line} during a search"
            if word == "go":
                self.searching, self.waiting = True, "depth" not in line
                self.from_engine += ["info depth 1"] if self.waiting else ["bestmove h2h3"]
        elif word in ("stop", "ponderhit") and self.waiting:
            self.waiting = False
            self.from_engine.append("bestmove h2h3")

    def happen(self, event):
        if event == "CRASH" and self.alive:
            self.from_engine = ["EXIT"]
            event = "ENGINE"
        if event == "ENGINE" and self.from_engine:
            line = self.from_engine.pop(0)
            self.searching &= not line.startswith("bestmove")
            lost = line == "EXIT"
            self.perform((self.session.engine_lost if lost else self.session.from_engine)(line, 0))
        elif event not in ("CRASH", "ENGINE"):
            promised = self.session.will_pass_on(event)
            actions = self.session.from_host(event, 0)
            sent = [action.line for action in actions if isinstance(action, act.ToEngine)]
            assert not promised or sent[0] is event
            self.perform(actions)


@settings(max_examples=1500)
@given(EVENTS)
def test_every_request_gets_exactly_one_answer(events):
    world = World()
    for event in [*events, "stop"]:
        world.happen(event)
    while world.from_engine:
        world.happen("ENGINE")
    asked = [event.split()[0] for event in events]
    answered = [line.split()[0] for line in world.to_host]
    for request, answer in (("go", "bestmove"), ("isready", "readyok"), ("uci", "uciok")):
        assert answered.count(answer) == asked.count(request)


def test_engine_that_ignores_stop_is_restarted():
    world = World()
    for event in ("ENGINE", "go infinite", "stop"):
        world.happen(event)
    assert world.session.tick(1.0) == [act.ToEngine("stop")]
    assert act.StartEngine("") in world.session.tick(6.0)


@pytest.mark.parametrize("order", ["stop", "ponderhit"])
@pytest.mark.parametrize("engine_speaks", [True, False])
def test_order_right_behind_the_go_waits_for_the_search_to_begin(order, engine_speaks):
    world = World()
    for event in ("ENGINE", "position startpos moves a2a3 a7a5", "go ponder"):
        world.happen(event)
    session = world.session
    assert act.ToEngine(order) not in session.from_host(order, 0) + session.tick(0.01)
    later = session.from_engine("info depth 1", 0.02) if engine_speaks else session.tick(0.05)
    assert (
        (later + session.tick(0.1)).count(act.ToEngine(order))
        == later.count(act.ToEngine(order))
        == 1
    )
