"""The explorer's web application. It only reads the book, and only for whoever started it."""

import contextlib
import functools
import secrets
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIEnvironment
from wsgiref.util import shift_path_info

import flask
from waitress.server import create_server

from uci_proxy.book.learn.current import read_current
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.book_error import BookError
from uci_proxy.book.storage.games import find_game
from uci_proxy.book.storage.history import games_page
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools.opponents import known_opponents
from uci_proxy.errors import UserError
from uci_proxy.formats.pasted import pasted_line
from uci_proxy.game.line import Line
from uci_proxy.game.pgn_game import typed_position
from uci_proxy.report import explorer
from uci_proxy.report.overview import overview
from uci_proxy.report.pages import render

LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 200_000
_MOST_OPPONENTS = 200


def _revision(path: Path) -> str:
    """Changes with every commit. Readers alone leave the log empty."""
    stamps = []
    for file in (path, Path(f"{path}-wal")):
        with contextlib.suppress(OSError):
            status = file.stat()
            stamps += [f"{status.st_size}/{status.st_mtime_ns}"] * bool(status.st_size)
    return " ".join(stamps)


def _line(asked: dict[str, Any]) -> Line:
    return Line.of(typed_position(asked.get("fen") or None, " ".join(asked.get("moves", ()))))


def _policy(asked: dict[str, Any], policy: Policy) -> Policy:
    """The sliders are per mille, as the options are."""
    return policy._replace(
        tolerance=max(0, min(int(asked["tolerance"]), 1000)) / 1000,
        contempt=max(-500, min(int(asked["contempt"]), 500)) / 1000,
        traps=bool(asked["traps"]),
    )


def _position(book: Book, asked: dict[str, Any], policy: Policy) -> dict[str, Any]:
    game = None
    if asked.get("game"):
        if not (found := find_game(book, asked["game"])):
            raise ValueError("this book has no such game")
        game = explorer.game_facts(found[0])
    line = found[0].line if game and found else _line(asked)
    board = line.board(asked.get("ply"))
    return {
        "start": line.board(0).fen(),
        "plies": list(explorer.plies(line)),
        "legal": [move.uci() for move in board.legal_moves],
        "panel": explorer.panel(book, board, _policy(asked, policy), int(asked["opponent"] or 0)),
        "game": game,
    }


def application(path: Path, policy: Policy) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    # Another site could point its own name at this address, and then read the answers.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_LARGEST_REQUEST)

    @app.get("/")
    def page() -> str:
        return render("book", name=path.name, policy=policy, saved=None, parts=None)

    @app.get("/revision")
    def revision() -> str:
        return _revision(path)

    @app.get("/opponents")
    def opponents() -> list[tuple[int, str]]:
        with read_current(path) as book:
            named = {who: name for who, name in known_opponents(book) if who}
        return list(named.items())[:_MOST_OPPONENTS]

    @app.post("/position")
    def position() -> dict[str, Any]:
        with read_current(path) as book:
            return _position(book, flask.request.get_json(), policy)

    @app.post("/read")
    def read() -> dict[str, Any]:
        asked = flask.request.get_json()
        return pasted_line(asked["text"], _line(asked))._asdict()

    @functools.lru_cache(maxsize=1)
    def overview_at(_revision: str) -> str:
        with read_current(path) as book:
            found = overview(book)
        return explorer.overview_html(found)

    @app.get("/overview")
    def overview_part() -> str:
        return overview_at(_revision(path))

    @app.get("/games")
    def games() -> str:
        number, size = max(0, flask.request.args.get("page", 0, int)), explorer.GAMES_A_PAGE
        with read_current(path) as book:
            records = games_page(book, number * size, size + 1)
        return explorer.games_html(records[:size], number, len(records) > size)

    def refuse(error: Exception) -> tuple[str, int, dict[str, str]]:
        status = 503 if isinstance(error, BookError | sqlite3.Error) else 400
        return str(error), status, {"Content-Type": "text/plain; charset=utf-8"}

    for kind in (UserError, KeyError, ValueError, TypeError, OverflowError):
        app.register_error_handler(kind, refuse)
    return app


class Explorer:
    """It listens at once; `run` serves until Ctrl-C. Other local accounts lack its secret."""

    def __init__(self, path: Path, policy: Policy, port: int) -> None:
        self._app, self._secret = application(path, policy), secrets.token_urlsafe(16)
        self._tickets: set[str] = set()
        try:
            self._server = cast(Any, create_server(self._serve, host=LOOPBACK, port=port))
        except OSError as error:
            raise UserError(
                f"cannot serve on port {port}: {error.strerror}. Give another --port."
            ) from error
        self._root = f"http://{LOOPBACK}:{self._server.effective_port}"
        self.url = f"{self._root}/{self._secret}/"

    def ticket(self) -> str:
        """An address that leads here once. A browser's command line is there for all to see."""
        self._tickets.add(ticket := secrets.token_urlsafe(16))
        return f"{self._root}/{ticket}/"

    def _serve(self, environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        given = shift_path_info(environ) or ""
        if secrets.compare_digest(given.encode(), self._secret.encode()):
            return self._app(environ, respond)
        if given in self._tickets:
            self._tickets.discard(given)
            respond("303 See Other", [("Location", self.url)])
            return []
        respond("403 Forbidden", [("Content-Type", "text/plain")])
        return [b"Open the whole address that 'uci-proxy view' printed."]

    def run(self) -> None:
        self._server.run()
