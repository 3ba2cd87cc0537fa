"""The command line: arguments in, tables and JSON out."""

import importlib
import sys
from pathlib import Path

import click

from uci_proxy import __version__
from uci_proxy.errors import UserError

_COMMANDS = ("book", "demo")


class _Program(click.Group):
    """Imports a command only when it is used, since a host is waiting for `uciok`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (UserError, OSError) as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error


@click.group(
    cls=_Program,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.option("--engine", metavar="CMD", default="", help="The engine. Default: Stockfish.")
@click.option("--book", metavar="FILE", default="", help="The book. Default: your own.")
@click.option("--config", metavar="FILE", type=click.Path(path_type=Path), help="A TOML file.")
@click.option("--log", metavar="FILE", default="", help="Record all lines and book decisions.")
@click.version_option(__version__)
@click.pass_context
def program(ctx: click.Context, engine: str, book: str, config: Path | None, log: str) -> None:
    """A learning opening book for any UCI engine.

    With no command it is a UCI engine: register it in your GUI or match runner.

    \b
    Example:
      uci-proxy --engine stockfish --book my.sqlite
    """
    if ctx.invoked_subcommand:
        if engine or book or config or log:
            raise click.UsageError(f"Put options after '{ctx.invoked_subcommand}', not before it.")
        return
    from uci_proxy.proxy.config import load_config
    from uci_proxy.proxy.launch import run_proxy

    try:
        loaded = load_config(config, engine, book, log)
    except UserError as error:
        # A GUI shows nothing of standard error.
        click.echo(f"info string Error: {error}".encode(errors="replace"))
        raise
    ctx.exit(run_proxy(loaded))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A player's name must not stop a report on a console with a narrow code page.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    program(prog_name="uci-proxy")
