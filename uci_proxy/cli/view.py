"""The `view` command."""

import contextlib
import threading
import webbrowser
from pathlib import Path

import click
from click.core import ParameterSource

from uci_proxy.cli.arguments import book_argument, layered_policy, own_book, set_flag
from uci_proxy.cli.output import html_flags, json_flag, print_json, staged_progress, warn
from uci_proxy.formats.layer_files import open_layers
from uci_proxy.formats.reading import as_book_file, reading


@click.command()
@book_argument
@html_flags
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@set_flag
@json_flag
def view(
    path: Path,
    html: Path | None,
    port: int,
    no_browser: bool,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Explore a book in a browser, and see whether it is learning. BOOK defaults to your own.

    The page is served to this machine alone, at a secret address, until Ctrl-C. It follows the
    book while proxies play. With --html the overview and the main lines go into one file instead.

    \b
    Example:
      uci-proxy view my.sqlite
    """
    from uci_proxy.report.explorer import write_book_page
    from uci_proxy.report.server import Explorer

    policy = layered_policy(path, {"settings": settings})
    is_default = click.get_current_context().get_parameter_source("path") is ParameterSource.DEFAULT
    with as_book_file(path) as file:
        with reading(file, open_layers(policy, warn)) as book:
            if html:
                with staged_progress({"Summing up": "pages", "Saving": "positions"}) as show:
                    warn(f"Reading {path}.")
                    write_book_page(book, policy, html, show)
                print_json({"html": str(html)}) if as_json else click.echo(f"Wrote {html}.")
                return
        explorer = Explorer(own_book if is_default else lambda: file, policy, port)
        print_json({"url": explorer.url}) if as_json else click.echo(explorer.url)
        warn(f"Serving {path}. Keep the address to yourself. Ctrl-C ends it.")
        if not no_browser:
            # A browser that runs in the terminal would otherwise wait for us, and we for it.
            threading.Thread(target=webbrowser.open, args=[explorer.ticket()], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            explorer.run()
