"""Commands that copy, combine, compare and convert books."""

import contextlib
from pathlib import Path

import chess
import click

from uci_proxy.book.choose.selection import usual_context
from uci_proxy.book.storage import snapshot as snapshots
from uci_proxy.book.storage.store import Book
from uci_proxy.book.tools import merging, restoring
from uci_proxy.book.tools.diffing import Change, biggest_changes
from uci_proxy.book.tools.editing import check_target
from uci_proxy.book.tools.summary import facts_of
from uci_proxy.cli.arguments import policy_from, set_flag
from uci_proxy.cli.output import (
    COUNT,
    FILE,
    READ_BOOK,
    check_output,
    force_flag,
    json_flag,
    print_json,
    print_table,
)
from uci_proxy.formats import exporting
from uci_proxy.formats.reading import as_book_file, reading

_SHOWN_MOVES = 3


@click.command()
@click.argument("path", metavar="BOOK", type=READ_BOOK)
@click.argument("out", type=FILE)
@json_flag
def snapshot(path: Path, out: Path, as_json: bool) -> None:
    """Make a consistent copy of a book, even while proxies are using it.

    \b
    Example:
      uci-proxy book snapshot my.sqlite monday.sqlite
    """
    if not out.exists():
        check_target(out)
    with as_book_file(path) as file, reading(file), Book.read(file) as book:
        snapshots.snapshot(book, out)
    if as_json:
        print_json({"out": str(out)})
    else:
        click.echo(f"Copied {path} to {out}.")


@click.command()
@click.argument("path", metavar="BOOK", type=FILE)
@click.argument("source", metavar="SNAPSHOT", type=READ_BOOK)
@json_flag
def restore(path: Path, source: Path, as_json: bool) -> None:
    """Go back to a snapshot, even while proxies are using the book. The old book is kept.

    \b
    Example:
      uci-proxy book restore my.sqlite monday.sqlite
    """
    with as_book_file(source) as file:
        kept = restoring.restore(path, file)
    if as_json:
        print_json({"book": str(path), "old_book": kept and str(kept)})
    else:
        click.echo(f"{path} now holds {source}." + f" The old book is kept as {kept}." * bool(kept))


@click.command()
@click.argument("out", type=FILE)
@click.argument("paths", metavar="BOOK...", type=READ_BOOK, nargs=-1, required=True)
@json_flag
def merge(out: Path, paths: tuple[Path, ...], as_json: bool) -> None:
    """Merge books into OUT, which may be one of them. A game in several counts once.

    \b
    Example:
      uci-proxy book merge all.sqlite desktop.sqlite laptop.sqlite
    """
    with contextlib.ExitStack() as stack:
        merging.merge(out, [stack.enter_context(as_book_file(path)) for path in paths])
    with reading(out) as book:
        facts = facts_of(book, usual_context(book))
    if as_json:
        print_json(facts)
    else:
        click.echo(f"{out} holds {facts['moves']} moves and {facts['games']} own games.")


@click.command()
@click.argument("a", type=READ_BOOK)
@click.argument("b", type=READ_BOOK)
@click.option("--limit", type=COUNT, default=20, help="How many positions to list.")
@set_flag
@json_flag
def diff(a: Path, b: Path, limit: int, settings: tuple[str, ...], as_json: bool) -> None:
    """List the choices that changed most from A to B, weighted by how often they arise.

    \b
    Example:
      uci-proxy book diff monday.sqlite my.sqlite
    """
    with reading(a) as first, reading(b) as second:
        changes = biggest_changes(first, second, policy_from(settings), limit)
    if as_json:
        print_json({"changes": list(map(_change_json, changes))})
    elif changes:
        print_table(["After", ">Shift", "From A to B"], map(_change_row, changes))
    else:
        click.echo("The books choose alike.")


def _sans(change: Change) -> str:
    return chess.Board().variation_san(map(chess.Move.from_uci, change.line.moves))


def _change_json(change: Change) -> dict[str, object]:
    moves = [{"san": san, "a": was, "b": now} for san, (was, now) in change.moves.items()]
    place = {"line": _sans(change), "fen": change.line.board().fen()}
    return {**place, "shift": change.shift, "reach": change.reach, "moves": moves}


def _change_row(change: Change) -> list[str]:
    moved = sorted(change.moves.items(), key=lambda item: -abs(item[1][0] - item[1][1]))
    texts = [f"{san} {was:.0%} -> {now:.0%}" for san, (was, now) in moved[:_SHOWN_MOVES]]
    return [_sans(change) or "(start)", f"{change.shift:.0%}", ", ".join(texts)]


@click.command()
@click.argument("path", metavar="BOOK", type=READ_BOOK)
@click.argument("out", type=FILE)
@force_flag
@click.option("--depth", metavar="PLIES", type=COUNT, help="For PGN and EPD. Default: all.")
@click.option("--limit", type=COUNT, help="For PGN and EPD: only so many, likeliest first.")
@click.option("--games", "own_games", is_flag=True, help="Write our own games, not the lines.")
@set_flag
@json_flag
def export(
    path: Path,
    out: Path,
    depth: int | None,
    limit: int | None,
    own_games: bool,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write a book as Polyglot (.bin), as its lines (.pgn) or as an opening suite (.epd).

    \b
    Example:
      uci-proxy book export my.sqlite my.bin
    """
    if out.suffix.lower() == ".bin" and (depth or limit):
        raise click.UsageError("--depth and --limit are for PGN and EPD.")
    check_output(out, [path])
    policy = policy_from([f"BookDepth={min(depth or 1000, 1000)}", *settings])
    with reading(path) as book:
        written = exporting.export(book, out, policy, limit, own_games)
    if as_json:
        print_json({"out": str(out), "entries": written})
    else:
        click.echo(f"Wrote {written} entries to {out}.")
