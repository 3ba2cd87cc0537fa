"""The CPU time of the commands that read many games, as a ratio to another checkout's.

python benchmarks/upkeep_speed.py GAMES.pgn.xz 3000 [OTHER_CHECKOUT]
"""

import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent.parent
COMMANDS = {
    "learn": "learn mine.sqlite games.pgn --player Me",
    "export": "export mine.sqlite lines.pgn",
    "merge": "merge merged.sqlite built.sqlite mine.sqlite",
    "diff": "diff built.sqlite mine.sqlite",
    "forget": "forget mine.sqlite --all",
}


def own_games(source, count):
    """Ours with each colour in turn."""
    games = re.split(rb"(?=\[Event )", lzma.decompress(Path(source).read_bytes()))[1:]
    for number in range(count):
        side = (b"White", b"Black")[(number + number // len(games)) % 2]
        yield re.sub(rb'\[%b ".*"\]' % side, b'[%b "Me"]' % side, games[number % len(games)])


def cpu_seconds(checkout, games):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = os.environ | {"PYTHONPATH": str(checkout), "UCI_PROXY_HOME": name}

        def run(arguments):
            before = sum(os.times()[2:4])
            command = [sys.executable, "-P", "-m", "uci_proxy", "book", *arguments.split()]
            subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)
            return sum(os.times()[2:4]) - before

        (folder / "games.pgn").write_bytes(games)
        run("build built.sqlite games.pgn")
        shutil.copyfile(folder / "built.sqlite", folder / "mine.sqlite")
        return {title: run(arguments) for title, arguments in COMMANDS.items()}


def main(source, count, other=None):
    games = b"".join(own_games(source, int(count)))
    ours, theirs = cpu_seconds(HERE, games), other and cpu_seconds(Path(other).resolve(), games)
    for title, seconds in ours.items():
        ratio = f", {theirs[title] / seconds:.1f} times as fast" if theirs else ""
        print(f"{title}: {seconds:.1f} s{ratio}")


if __name__ == "__main__":
    main(*sys.argv[1:])
