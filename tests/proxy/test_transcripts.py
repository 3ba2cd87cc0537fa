"""Replay what real hosts sent, and compare the book with the true results."""

import re

import pytest

from tests.support import SHARED, games_in, shared_file
from uci_proxy.book.learn.reconcile import record_game
from uci_proxy.book.learn.update import updating
from uci_proxy.book.model.posterior import OutOfBook
from uci_proxy.book.storage.store import Book
from uci_proxy.formats.pgn_results import learn_from
from uci_proxy.proxy.actions import Learn
from uci_proxy.proxy.config import Config
from uci_proxy.proxy.options import Settings
from uci_proxy.proxy.session import Session

SCENARIOS = sorted(path.parent.name for path in SHARED.glob("transcripts/*/results.txt"))


def replay(log):
    session = Session(Config(), Settings(), lambda *_: OutOfBook("no book"), 0)
    actions = []
    for line in log.read_text(errors="surrogateescape").splitlines():
        if found := re.match(r"[\d.]+ ([<>]) (.*)", line):
            actions += (session.from_host if found[1] == ">" else session.from_engine)(found[2], 0)
    actions += session.from_host("quit", 0) + session.tick(60)
    return [r for a in actions if isinstance(a, Learn) and a.game for r in a.game.records()]


@pytest.mark.parametrize("scenario", [name for name in SCENARIOS if "sigint" not in name])
def test_transcript_gives_the_true_results(scenario, book):
    folder = shared_file(f"transcripts/{scenario}")
    truth = re.findall(r" (1-0|0-1|1/2-1/2) ", (folder / "results.txt").read_text())
    with Book.write(book, create=True) as opened:
        for log in sorted(folder.glob("A*.log")):
            for record in replay(log):
                with updating(opened) as update:
                    record_game(update, record)
        guessed = [game["result"] for game in games_in(book)]
        assert learn_from(opened, [folder / "games.pgn"], "A").added == 0
    assert [game["result"] for game in games_in(book)] == truth
    assert all(guess in (true, "*") for guess, true in zip(guessed, truth, strict=True))
