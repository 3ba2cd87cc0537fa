import pytest
from hypothesis import settings

from tests.support import Host, debian_program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test away from the user's own book and config."""
    monkeypatch.setenv("UCI_PROXY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def book(tmp_path):
    return tmp_path / "book.sqlite"


@pytest.fixture
def stockfish():
    return debian_program("stockfish")


@pytest.fixture
def quick(stockfish):
    """Flags for fast match games that still differ from each other."""
    flags = "--nodes 200 --jitter 0.9 --option Hash=1 --resign 400,2 --concurrency 2"
    return ["--engine", stockfish, *flags.split()]


@pytest.fixture
def start(tmp_path):
    """Starts proxy processes, and ends them after the test."""
    hosts = []

    def start_proxy(*arguments, handshake=True, **options):
        host = Host(arguments, tmp_path)
        hosts.append(host)
        if handshake:
            host.handshake = host.ask("uci", "uciok")
            host.set(**options)
        return host

    yield start_proxy
    for host in hosts:
        host.kill()
        assert not [line for line in host.heard if "Internal error" in line]
