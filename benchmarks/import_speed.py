"""`book build` as a ratio to `polyglot make-book`, whole processes; and at ten times the games.

python benchmarks/import_speed.py GAMES.pgn.xz
"""

import contextlib
import lzma
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from uci_proxy.engine.command import engine_command

[POLYGLOT] = engine_command("polyglot")
PROXY = shutil.which("uci-proxy", path=Path(sys.executable).parent)
RUNS = 9


def start(command, folder):
    for old in folder.glob("book.*"):
        old.unlink()
    return subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def seconds(command, folder):
    process, started = start(command, folder), time.perf_counter()
    assert process.wait() == 0
    return time.perf_counter() - started


def peak_megabytes(command, folder):
    """Of all its processes together, counting shared pages in each."""
    process, peak = start(command, folder), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            main = psutil.Process(process.pid)
            peak = max(peak, sum(p.memory_info().rss for p in [main, *main.children(True)]))
        time.sleep(0.02)
    return peak / 1e6


def ours(name):
    return [PROXY, "book", "build", "book.sqlite", name, "--depth", "24", "--min-games", "3"]


def main():
    theirs = [POLYGLOT, "make-book", "-pgn", "games.pgn", "-bin", "book.bin"]
    theirs += ["-max-ply", "24", "-min-game", "3"]
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), lzma.decompress(Path(sys.argv[1]).read_bytes())
        (folder / "games.pgn").write_bytes(data)
        (folder / "tenfold.pgn").write_bytes(data * 10)
        runs = [(seconds(ours("games.pgn"), folder), seconds(theirs, folder)) for _ in range(RUNS)]
        tenfold = statistics.median(seconds(ours("tenfold.pgn"), folder) for _ in range(3))
        memory = peak_megabytes(ours("tenfold.pgn"), folder)
    mine, other = map(statistics.median, zip(*runs, strict=True))
    ratios = [peer / own for own, peer in runs]
    print(
        f"speed: {statistics.median(ratios):.2f}x PolyGlot ({min(ratios):.2f} to {max(ratios):.2f};"
        f" {mine:.2f} s against {other:.2f} s)"
    )
    print(f"ten times the games: {tenfold / mine:.1f}x the time, {memory:.0f} MB")


if __name__ == "__main__":
    main()
