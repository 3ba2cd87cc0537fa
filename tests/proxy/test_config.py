import subprocess

import pytest

from tests.support import PROXY, cli_json, make_book, scripted
from uci_proxy.errors import UserError
from uci_proxy.proxy.config import load_config
from uci_proxy.proxy.options import BOOK_FILE, LEARN, TOLERANCE

TEXT = "# Réglages\n\nBookFile = 'böök.db'\nbook_tolerance = 40\nBOOKLEARN = false\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_config_as_editors_save_it(tmp_path, encoding, newline):
    path = tmp_path / "c.toml"
    path.write_bytes(TEXT.replace("\n", newline).encode(encoding))
    config = load_config(path)
    assert config.options == {BOOK_FILE: str(tmp_path / "böök.db"), TOLERANCE: 40, LEARN: False}


@pytest.mark.parametrize("path", [r"C:\Users\sf.exe", r"C:\bin\new.exe"])
def test_windows_path_in_double_quotes_names_the_cure(tmp_path, path):
    (tmp_path / "c.toml").write_text(f'engine = "{path}"')
    with pytest.raises(UserError, match="single quotes"):
        load_config(tmp_path / "c.toml")


def test_option_overrides_flag_overrides_config(start, home, tmp_path):
    books = {m: make_book(tmp_path / f"{m}.db", {m: (5, 5, 5)}) for m in ("a2a4", "b2b4", "c2c4")}
    home.mkdir()
    (home / "config.toml").write_text(
        f"engine = '''{scripted()}'''\nbook = '../a2a4.db'\ncolour = 1\n[engine_options]\nHash = 64"
    )
    plain = start()
    assert plain.move() == "a2a4"
    assert plain.said("colour")
    assert cli_json("book", "show")["moves"][0]["uci"] == "a2a4"
    assert "option name Hash type spin default 64 min 1 max 1024" in plain.handshake
    assert start("--book", books["b2b4"]).move() == "b2b4"
    assert start("--book", books["b2b4"], BookFile=books["c2c4"]).move() == "c2c4"


def test_missing_config_stops_with_one_line(tmp_path):
    done = subprocess.run([*PROXY, "--config", "nil.toml"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "nil.toml" in done.stderr
    assert done.stdout.startswith("info string")


def test_a_no_break_space_is_named(tmp_path):
    (path := tmp_path / "c.toml").write_text("BookDepth\u00a0= 4", encoding="utf-8")
    with pytest.raises(UserError, match="no-break space"):
        load_config(path)
