"""Long runs through real processes. The tests run them short, and benchmarks/ at full length."""

import contextlib
import itertools
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import chess
import psutil

from tests.support import Host, cli_json, eventually, games_in, pgn, table

RESULTS = {"win": ("1-0", "0-1"), "lose": ("0-1", "1-0"), "draw": ("1/2-1/2",) * 2}


def play_out(host, color, plies, rng):
    """Against random moves."""
    board = chess.Board()
    while board.ply() < plies and not board.is_game_over():
        if board.turn == color:
            board.push_uci(host.move(" ".join(map(str, board.move_stack))))
        else:
            board.push(rng.choice(list(board.legal_moves)))
    return board


class Massacre:
    """Proxies share one book, and are killed at random moments."""

    def __init__(self, folder, engine, games, seconds_to_live):
        self.book, self._results = folder / "book.sqlite", folder / "games.pgn"
        self._folder, self._engine = folder, engine
        self._games, self._seconds = games, seconds_to_live
        self._numbers, self._writing = itertools.count(), threading.Lock()
        self.finished, self.kills = {}, 0

    def run(self, proxies):
        with ThreadPoolExecutor(proxies) as pool:
            list(pool.map(self._keep_playing, range(proxies)))

    def _keep_playing(self, seed):
        rng = random.Random(seed)
        while len(self.finished) < self._games:
            host = Host(["--engine", self._engine, "--book", self.book], self._folder)
            killer = threading.Timer(rng.uniform(0, 2 * self._seconds), host.process.kill)
            killer.start()
            # The host's own checks fail when its proxy dies.
            with contextlib.suppress(AssertionError, BrokenPipeError):
                host.set(ResultsPGN=self._results)
                while len(self.finished) < self._games:
                    self._play(host, rng)
            killer.cancel()
            host.kill()
            self.kills += 1

    def _play(self, host, rng):
        """Half of the results are told, and half only written to the PGN."""
        name, color = f"Game {next(self._numbers)}", rng.choice(chess.COLORS)
        host.sync(f"setoption name UCI_Opponent value none none computer {name}", "ucinewgame")
        board = play_out(host, color, 16, rng)
        score = rng.choice(list(RESULTS))
        result = board.result() if board.is_game_over() else RESULTS[score][not color]
        if board.is_game_over() or rng.random() < 0.5:
            names = {"White": "Us", "Black": name} if color else {"White": name, "Black": "Us"}
            with self._writing, self._results.open("a") as file:
                file.write(pgn(" ".join(map(str, board.move_stack)), result, **names))
        else:
            host.sync(f"gameover {score}")
        self.finished[name] = result

    def mistakes(self):
        """After one more launch, as a tournament's next game would bring."""
        host = Host(["--engine", self._engine, "--book", self.book], self._folder)
        host.set(ResultsPGN=self._results)
        size = self._results.stat().st_size
        eventually(lambda: [row[3] for row in table(self.book, "pgn_files")] == [size], 300)
        host.quit()
        host.kill()
        stored = [(game["opponent"], game["result"]) for game in games_in(self.book)]
        twice = [name for name, count in Counter(name for name, _ in stored).items() if count > 1]
        lost = set(self.finished.items()) - set(stored)
        return [*twice, *lost, *cli_json("book", "check", self.book)["problems"]]


def soak(host, games, every):
    """Yields the games played with the proxy's memory, threads and open files."""
    rng, process = random.Random(1), psutil.Process(host.process.pid)
    for number in range(1, games + 1):
        host.sync(
            f"setoption name UCI_Opponent value none none human P{number % 500}", "ucinewgame"
        )
        play_out(host, rng.choice(chess.COLORS), 60, rng)
        host.sync(f"gameover {rng.choice(list(RESULTS))}")
        host.heard.clear()
        if not number % every:
            yield number, process.memory_info().rss, process.num_threads(), process.num_fds()
