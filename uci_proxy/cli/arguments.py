"""Arguments that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import chess
import click

from uci_proxy.book.choose.selection import usual_context
from uci_proxy.book.model.context import ANYONE, Context, engine_family
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.store import Book
from uci_proxy.cli.output import COUNT, FILE, READ_BOOK, TEXT, warn
from uci_proxy.engine.spec import Engine
from uci_proxy.errors import UserError
from uci_proxy.folders import default_book, starter_book
from uci_proxy.game.pgn_game import typed_position
from uci_proxy.match.clock import usual_effort
from uci_proxy.match.setup import Limits, TimeControl
from uci_proxy.proxy.config import load_config
from uci_proxy.proxy.options import BOOK_FILE, policy_of

Command = TypeVar("Command", bound=Callable[..., Any])
Flags = dict[str, Any]


moves_flag = click.option("--moves", default="", help="Moves that lead there, in UCI or SAN.")
fen_flag = click.option("--fen", help="The position to start from.")
set_flag = click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    help="A book option, as in BookTolerance=40.",
)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


engine_flags: Callable[[Any], Any] = together(
    click.option(
        "--engine",
        metavar="CMD",
        default="",
        help="A path or command line. Default: the config file's, or else Stockfish.",
    ),
    click.option("--option", "options", metavar="NAME=VALUE", multiple=True, help="For it."),
    click.option("--config", type=FILE, help="The proxy's TOML file. Default: your own."),
)


context_flags: Callable[[Any], Any] = together(
    click.option("--engine", metavar="NAME", type=TEXT, help="As its 'id name' begins."),
    click.option("--tc", metavar="TC", type=TimeControl.parse, help="The clock, as in 60+0.6."),
    click.option("--nodes", type=COUNT, help="Or nodes a move. Default: as in the latest game."),
)


def context_from(book: Book, flags: Flags, opponent: int = ANYONE) -> Context:
    context = usual_context(book, opponent)
    if flags["engine"]:
        context = context._replace(engine=engine_family(flags["engine"]))
    if flags["tc"] or flags["nodes"]:
        context = context._replace(effort=usual_effort(Limits(flags["tc"], flags["nodes"] or 0)))
    return context


def context_text(context: Context) -> str:
    size = (
        f"searches of about {context.effort:,} nodes" if context.effort else "the smallest search"
    )
    return f"{context.engine or 'any engine'}, in place of {size}"


def _own_book() -> Path:
    """The book that the proxy uses when it is started with no arguments."""
    if configured := load_config(None).options.get(BOOK_FILE):
        return Path(str(configured))
    return default_book() if default_book().exists() else starter_book()


book_argument = click.argument("path", metavar="[BOOK]", type=READ_BOOK, default=_own_book)


def engine_from(flags: Flags) -> Engine:
    """As the proxy finds it: the flags override the config file."""
    config = load_config(flags["config"], flags["engine"])
    for problem in config.problems:
        warn(problem)
    return config.engine(assignments(flags["options"]))


def announce_engine(name: str) -> None:
    warn(f"Engine: {name}")


def assignments(texts: Iterable[str]) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts]
    for name, equals, _ in pairs:
        if not equals:
            raise click.UsageError(f"Expected NAME=VALUE, not '{name}'.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def policy_from(texts: Iterable[str]) -> Policy:
    try:
        return policy_of(assignments(texts))
    except UserError as error:
        raise click.UsageError(str(error)) from error


def board_from(fen: str | None, moves: str) -> chess.Board:
    try:
        return typed_position(fen, moves)
    except ValueError as error:
        raise UserError(f"{error}. Check --fen and --moves.") from error
