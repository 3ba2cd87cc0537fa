"""Turn what the user wrote, or nothing, into an engine's command line."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from uci_proxy.errors import UserError
from uci_proxy.folders import data_folder, typed_path

STAND_IN = [sys.executable, "-P", str(Path(__file__).with_name("stand_in.py"))]
STAND_IN_CURE = "Install Stockfish, or name your engine with --engine or the EnginePath option."
STAND_IN_NOTICE = (
    "No Stockfish was found, so a weak built-in stand-in is playing. Books learn nothing from it. "
    + STAND_IN_CURE
)


def engine_command(text: str) -> list[str]:
    """`text` is a path, a program's name, or either with arguments; empty means Stockfish."""
    if not text.strip():
        found = find_stockfish()
        return [found] if found else STAND_IN
    if program := _program(text):
        return [program]
    words = split_command(text)
    # An unquoted path may hold spaces, so the program is the longest beginning that exists.
    for length in range(len(words), 0, -1):
        if program := _program(" ".join(words[:length])):
            return [program, *words[length:]]
    raise UserError(f"engine not found: {text}. Give the full path of the engine's program.")


def split_command(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape, lexer.quotes = "", '"'
    try:
        return list(lexer)
    except ValueError as error:
        raise UserError(f"cannot read the engine command {text}: {error}.") from error


def join_command(words: list[str]) -> str:
    """The inverse of `split_command`."""
    if sys.platform == "win32":
        return " ".join(f'"{word}"' for word in words)
    return shlex.join(words)


def shell_line(words: list[str]) -> str:
    """As a user would type them."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _program(name: str) -> str | None:
    folders = [os.environ.get("PATH", os.defpath), *map(str, _usual_folders())]
    path = typed_path(name)
    found = shutil.which(name.strip().strip('"'), path=os.pathsep.join(folders))
    if found:
        return str(Path(found).absolute())
    return str(path) if os.path.isfile(path) else None  # noqa: PTH113 - never raises


def find_stockfish() -> str | None:
    if found := shutil.which("stockfish"):
        return found
    for folder in _usual_folders():
        # Releases unpack to names like stockfish/stockfish-windows-x86-64-avx2.exe.
        for pattern in ("[Ss]tockfish*", "[Ss]tockfish*/stockfish*", "[Ss]tockfish*/*/stockfish*"):
            for path in sorted(folder.glob(pattern)):
                runs = path.suffix.lower() == ".exe" if sys.platform == "win32" else True
                if runs and path.is_file() and os.access(path, os.X_OK):
                    return str(path)
    return None


def _usual_folders() -> list[Path]:
    """Where engines are installed. GUIs often start us with a PATH that lacks these."""
    chosen = os.environ.get("UCI_PROXY_ENGINE_FOLDERS")
    if chosen is not None:
        return [Path(folder) for folder in chosen.split(os.pathsep) if folder]
    if sys.platform == "win32":
        roots = [os.environ.get(name) for name in ("ProgramFiles", "ProgramFiles(x86)")]
        local = Path(os.environ.get("LOCALAPPDATA", Path.home()))
        folders = [Path(root) / sub for root in roots if root for sub in ("", "Arena/Engines")]
        folders += [local / "Programs", local / "Microsoft/WinGet/Packages"]
    else:
        system = "/usr/games /usr/local/games /usr/local/bin /usr/bin /opt/homebrew/bin /snap/bin"
        folders = [*map(Path, system.split()), Path("/opt/local/bin"), Path.home() / ".local/bin"]
    return [data_folder(), *folders]
