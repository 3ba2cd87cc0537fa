"""The common conditions, and the figures that are measured under them."""

import json
import subprocess
import sys

import chess.pgn

from uci_proxy.engine.command import engine_command, join_command
from uci_proxy.match.setup import Adjudication, Limits, Streak

LIMITS = Limits(nodes=1000)
ADJUDICATION = Adjudication(Streak(600, 3), Streak(10, 8, 40))
PROGRAM = [sys.executable, "-m", "uci_proxy"]
OPPONENTS = {"no book": "none", "gnuchess-book": "gnuchess.sqlite"}
VARIETY_PLIES = 10


class Bench:
    def __init__(self, folder, engine, stranger, polyglot, games):
        self.folder, self.games, self.stranger = folder, games, stranger
        self.engine = join_command(engine_command(engine))
        folder.mkdir(exist_ok=True)
        if not (folder / OPPONENTS["gnuchess-book"]).exists():
            self.run("book", "build", OPPONENTS["gnuchess-book"], polyglot.resolve())

    def run(self, *arguments):
        done = subprocess.run(
            [*PROGRAM, *map(str, arguments), "--json"],
            cwd=self.folder,
            check=True,
            stdout=subprocess.PIPE,
        )
        return json.loads(done.stdout)

    def conditions(self, name, search=("--nodes", LIMITS.nodes)):
        resign, draw = (",".join(map(str, r)) for r in (ADJUDICATION.resign, ADJUDICATION.draw))
        adjudication = ("--resign", resign, "--draw", draw)
        return ("--engine", self.engine, *search, *adjudication, "--journal", f"{name}.jsonl")

    def frozen(self, name, book, opponent, games, *flags, search=("--nodes", LIMITS.nodes)):
        """A match of fixed length, in which no book learns."""
        length = ("--max-games", games, "--play-all", "--pgn", f"{name}.pgn")
        found = self.run("sprt", book, opponent, *self.conditions(name, search), *length, *flags)
        figure = {key: found[key] for key in ("elo", "elo_error", "counted_games", "faults")}
        return figure | {"lines": variety(self.folder / f"{name}.pgn")}

    def once(self, key, measure, *arguments, **keywords):
        """`key` is a contender, an opponent and the games learned."""
        name = "_".join(map(str, key)).replace(" ", "-")
        if not (self.folder / f"{name}.json").exists():
            print("Measuring", *key, file=sys.stderr, flush=True)
            self.keep(key, measure(name, *arguments, **keywords))

    def keep(self, key, figure):
        name = "_".join(map(str, key)).replace(" ", "-")
        (self.folder / f"{name}.json").write_text(json.dumps({"key": key, **figure}))

    def figures(self):
        found = (json.loads(path.read_text()) for path in self.folder.glob("*_*_*.json"))
        return {tuple(figure.pop("key")): figure for figure in found}


class _Opening(chess.pgn.BaseVisitor):
    def __init__(self):
        self.sans = []

    def begin_parse_san(self, board, san):
        self.sans.append(san)
        return chess.pgn.SKIP

    def result(self):
        return tuple(self.sans[:VARIETY_PLIES])


def variety(path):
    with path.open(encoding="utf-8-sig") as file:
        return len(set(iter(lambda: chess.pgn.read_game(file, Visitor=_Opening), None)))
