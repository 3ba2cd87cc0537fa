"""Spaces, accents, Notepad and no arguments. Run this file under Windows Python too."""

import json
import subprocess
from pathlib import Path

import chess
import pytest

from tests.support import RUY, from_book, pgn_games, scripted
from uci_proxy.hosts.program import installed_program


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "Échecs de Jörg").mkdir()
    return tmp_path / "Échecs de Jörg"


def run(*command):
    return json.loads(subprocess.check_output([*map(str, command), "--json"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_launcher_plays_and_learns_with_a_config_from_notepad(start, folder, encoding):
    engine = scripted("--line", RUY)
    [made] = run(installed_program(), "launcher", engine, "--folder", folder)
    config, book = Path(made["config"]), folder / "mes débuts.sqlite"
    lines = ["# Réglages", f"Engine = {json.dumps(engine)}", f"Book = '{book}'", "BookDepth = 1"]
    config.write_text("\n".join(lines), encoding=encoding, newline="\r\n")
    host = start(program=[made["program"]])
    assert from_book(host.go())
    host.play(RUY, chess.BLACK)
    host.send("gameover draw")
    assert host.quit() == 0
    assert run(made["program"], "book", "games", book)[-1]["result"] == "1/2-1/2"


def test_training_a_test_and_their_pages(folder):
    book, program = folder / "mes débuts.sqlite", installed_program()
    games, page = folder / "parties jouées.pgn", folder / "résumé du test.html"
    flags = ["--nodes", 200, "--jitter", 0.9, "--max-moves", 20, "--concurrency", 2, "--pgn", games]
    assert run(program, "train", book, "--games", 4, "--analysis", 0, *flags)["games"] == 4
    test = run(program, "--sprt", book, "none", "--max-games", 6, "--html", page, *flags)
    assert (test["games"], test["faults"], len(pgn_games(games))) == (6, [], 10)
    assert "mes débuts.sqlite" in page.read_text(encoding="utf-8")
    assert run(program, "doctor", "--book", book, "--results", games)["ok"]
    assert run(program, "book", "check", book)["ok"]
