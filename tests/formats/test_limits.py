import lzma

import pytest

from tests.support import cli_json, from_book, make_book, run_cli, scripted
from uci_proxy.errors import UserError
from uci_proxy.limits import GAME_PLIES, LINE_BYTES, NESTED_VARIATIONS
from uci_proxy.proxy.config import load_config

SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "


def test_long_lines_and_games_up_to_the_limit_play_and_past_it_are_refused(start):
    host = start("--engine", scripted("--say", "e2e4"))
    assert len(host.ask("echo " + "x" * (LINE_BYTES - 5), "echo")[-1]) == LINE_BYTES
    assert host.move(SHUFFLE * (GAME_PLIES // 4)) == "e2e4"
    assert not host.said("")
    host.sync("echo " + "x" * LINE_BYTES)
    assert len(host.said("from the host: it is longer than 1 MB")) == 1
    assert host.move(SHUFFLE * GAME_PLIES) == "e2e4"
    [refusal] = host.said("longer than 20,000 plies")
    assert len(refusal) < 2100
    assert from_book(host.go())


def test_an_overlong_game_in_pgn_is_skipped(book, tmp_path):
    games = tmp_path / "games.pgn"
    games.write_text(f'[White "A"]\n\n{"Nf3 Nf6 Ng1 Ng8 " * GAME_PLIES} 1-0\n')
    result = run_cli("book", "learn", make_book(book, {}), games, "--player", "A")
    assert "longer than 20,000 plies" in result.stderr


@pytest.mark.parametrize("extra", [0, 1])
def test_nesting(book, tmp_path, extra):
    games, depth = tmp_path / "games.pgn", NESTED_VARIATIONS + extra
    games.write_text(f'[White "A"]\n\n1. e4 {"(1. d4 " * depth}{")" * depth} 1-0\n')
    result = run_cli("book", "build", book, games, "--repertoire")
    assert (result.exit_code, "nested more than 500" in result.stderr) == (extra, bool(extra))
    assert cli_json("book", "build", book, games)["games"] == 1


def test_an_archive_that_unpacks_without_end_is_refused(book, tmp_path):
    game = b'[White "A"]\n\n1. e4 {' + b" " * 100_000 + b"} 1-0\n\n"
    (tmp_path / "games.pgn.xz").write_bytes(lzma.compress(game * 100) * 1000)
    assert "times its size" in run_cli("book", "build", book, tmp_path / "games.pgn.xz").stderr
    assert not book.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("#" * 2**21, "larger than 1 MB"), ("log = " + "[" * 50_000, "nests too deeply")],
    ids=["size", "nesting"],
)
def test_config_files(tmp_path, text, cause):
    (tmp_path / "my.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_config(tmp_path / "my.toml")
