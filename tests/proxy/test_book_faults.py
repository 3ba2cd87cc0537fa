"""Whatever ails the book, the game goes on, one message says why, and nothing is lost."""

import os
import shutil
import sqlite3

import chess
import psutil
import pytest

from tests.support import PROXY, RUY, cli_json, eventually, line_book, scripted, verdicts

ENGINE = ["--engine", scripted("--line", RUY)]
WON = ("1-0", "reported")
# Root would write to read-only files.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0) + PROXY


def play_two_games(host):
    for _ in range(2):
        host.play(RUY, chess.WHITE)
        host.sync("gameover win")


def replace_with(content):
    def spoil(path):
        whole = path.read_bytes()
        path.write_bytes(content(whole))
        return lambda: path.write_bytes(whole)

    return spoil


def newer(whole):
    return whole[:60] + (99).to_bytes(4) + whole[64:]


def locked(path):
    writer = sqlite3.connect(path, isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    return writer.close


def read_only(path):
    path.chmod(0o444)
    return lambda: path.chmod(0o644)


def in_read_only_folder(path):
    path.parent.chmod(0o555)
    return lambda: path.parent.chmod(0o755)


def unplugged(path):
    away = path.parent.rename(path.parent.with_name("away"))
    return lambda: away.rename(path.parent)


FAULTS = {
    "locked": (locked, "Another program is writing"),
    "read-only": (read_only, "readonly"),
    "read-only folder": (in_read_only_folder, "folder is read-only"),
    "unplugged": (unplugged, "folder does not exist"),
    "truncated": (replace_with(lambda whole: whole[: len(whole) // 2]), "malformed"),
    "one byte": (replace_with(lambda whole: whole[:1]), "not a uci-proxy book"),
    "no book": (replace_with(lambda _: b"1. e4 e5 *\n" * 99), "not a database"),
    "newer": (replace_with(newer), "Upgrade uci-proxy"),
}


@pytest.fixture
def shelved(tmp_path):
    (tmp_path / "books").mkdir()
    return line_book(tmp_path / "books" / "book.sqlite", "e2e4")


def content(path):
    """Read in another process: closing the file here would drop this one's locks on it."""
    return os.popen(f"cksum '{path}' 2>&1").read()


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_games_wait_until_the_book_is_mended(start, shelved, fault, is_killed):
    spoil, cause = FAULTS[fault]
    mend = spoil(shelved)
    before = content(shelved)
    host = start(*ENGINE, "--book", shelved, program=UNPRIVILEGED)
    play_two_games(host)
    eventually(lambda: host.said(cause))
    play_two_games(host)
    assert len(host.said("")) == 1, host.said("")
    assert content(shelved) == before
    if is_killed:
        host.kill()
    mend()
    eventually(lambda: verdicts(shelved) == [WON] * 4)
    assert cli_json("book", "check", shelved)["ok"]


@pytest.mark.parametrize("room", [0, 200])
def test_a_full_disk_loses_no_game(start, shelved, room):
    """A limit on the size of files stands in for it. With 200 bytes, journals tear."""
    host = start(*ENGINE, "--book", shelved)
    proxy = psutil.Process(host.process.pid)
    proxy.rlimit(psutil.RLIMIT_FSIZE, (room, psutil.RLIM_INFINITY))
    play_two_games(host)
    eventually(lambda: host.said(""))
    proxy.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    assert host.quit() == 0
    assert len(host.said("")) == 1, host.said("")
    assert verdicts(shelved) == [WON] * 2
    assert cli_json("book", "check", shelved)["ok"]


def test_a_book_that_is_replaced_gets_the_next_games(start, shelved, tmp_path):
    shutil.copy(shelved, tmp_path / "copy")
    host = start(*ENGINE, "--book", shelved)
    for path in shelved.parent.glob("book.sqlite-[ws]*"):
        path.unlink()
    (tmp_path / "copy").replace(shelved)
    play_two_games(host)
    assert host.quit() == 0
    assert verdicts(shelved) == [WON] * 2
