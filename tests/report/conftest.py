import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.report.browsing import HOSTILE, add_games
from tests.support import PROXY, RUY, make_book
from uci_proxy.game.result import Source

expect.set_options(timeout=30_000)


@pytest.fixture
def played(book):
    make_book(book, {"e2e4": (50, 30, 20), "d2d4": (20, 70, 10), "e2e4 e7e5": (30, 30, 40)})
    add_games(book, "d2d4 d7d5 c2c4", "0-1", 30, HOSTILE, Source.REPORTED)
    add_games(book, RUY, "1-0", 30, HOSTILE)
    return book


@pytest.fixture
def serve():
    servers = []

    def start_server(*arguments):
        command = [*PROXY, "view", *arguments, "--no-browser", "--json"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        start_server.process = servers[-1]
        return json.loads(servers[-1].stdout.readline())["url"]

    yield start_server
    for server in servers:
        with server:
            server.kill()
