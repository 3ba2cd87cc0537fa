import json
import subprocess
from pathlib import Path

from tests.support import cli_json, games_in, run_cli, scripted


def test_each_launcher_has_its_own_engine_config_and_book(start, tmp_path, home):
    engines = [scripted("--name", name) for name in ('Öne 1.5 "x"', "../Two")]
    made = cli_json("launcher", *engines, "--folder", tmp_path / "my éngines")
    assert [Path(own["program"]).name for own in made] == ["uci-proxy-öne-1-5-x", "uci-proxy-two"]
    host = start(program=[made[1]["program"]])
    assert "id name uci-proxy (../Two)" in host.handshake
    host.move()
    host.send("gameover win")
    assert host.quit() == 0
    assert [len(games_in(own["book"])) for own in made] == [0, 1]
    assert not home.exists()
    listed = subprocess.check_output([made[1]["program"], "book", "games", "--json"])
    assert len(json.loads(listed)) == 1


def test_repeating_it_keeps_the_users_changes(tmp_path):
    [made] = cli_json("launcher", scripted(), "--results", tmp_path / "games.pgn")
    config = Path(made["config"])
    edited = config.read_text() + "Hash = 64\n"
    config.write_text(edited)
    assert cli_json("launcher", scripted()) == [made]
    assert "--name" in run_cli("launcher", scripted("--score", "cp 1")).stderr
    assert config.read_text() == edited


def test_a_launcher_without_its_config_never_falls_back_to_another_book(start):
    [made] = cli_json("launcher", scripted())
    Path(made["config"]).unlink()
    done = subprocess.run([made["program"]], input=b"uci\n", capture_output=True)
    assert (done.returncode, made["config"] in done.stdout.decode()) == (1, True)


def test_a_launchers_commands_use_its_engine_also_through_a_link(tmp_path):
    [made] = cli_json("launcher", scripted("--name", "Mine"))
    (tmp_path / "link").symlink_to(made["program"])

    def run(*arguments):
        return json.loads(subprocess.check_output(["./link", *arguments, "--json"], cwd=tmp_path))

    assert run("analyse", "--depth", "1", "--concurrency", "1")["engine"] == "Mine"
    assert run("doctor")["command"] == [made["program"]]
