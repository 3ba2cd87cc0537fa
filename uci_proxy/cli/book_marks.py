"""Commands that ban and prefer moves."""

from pathlib import Path

import chess
import click

from uci_proxy.book.learn.update import updating
from uci_proxy.book.model.evidence import MARK_NAMES, Mark
from uci_proxy.book.storage.marks import MarkedMove, all_marks
from uci_proxy.book.storage.store import Book
from uci_proxy.cli.arguments import board_from, book_argument, fen_flag, moves_flag
from uci_proxy.cli.output import PLAYED_BOOK, TEXT, json_flag, print_json, print_table
from uci_proxy.formats.reading import reading


def _marking(name: str, mark: Mark, purpose: str) -> click.Command:
    example = f'uci-proxy book {name} my.sqlite f4 --moves "e4 e5"'

    @click.command(name, help=f"{purpose} MOVE is UCI or SAN.\n\n\b\nExample:\n  {example}")
    @click.argument("path", metavar="BOOK", type=PLAYED_BOOK)
    @click.argument("move")
    @moves_flag
    @fen_flag
    @click.option("--note", type=TEXT, default="", help="Why; 'book show' repeats it.")
    @json_flag
    def command(
        path: Path, move: str, moves: str, fen: str | None, note: str, as_json: bool
    ) -> None:
        board = board_from(fen, f"{moves} {move}")
        if not board.move_stack or not move.strip():
            raise click.UsageError("MOVE is empty.")
        last = board.pop()
        with Book.write(path) as book, updating(book) as update:
            update.set_mark(board, last, mark, note)
        if as_json:
            print_json({"fen": board.fen(), "san": board.san(last), "mark": MARK_NAMES[mark]})
        else:
            click.echo(f"{board.variation_san([last])} is now {MARK_NAMES[mark] or 'unmarked'}.")

    return command


ban = _marking("ban", Mark.BAN, "Never play a move from the book.")
prefer = _marking("prefer", Mark.PREFER, "Play only this move there, or any other preferred one.")
unmark = _marking("unmark", Mark.NONE, "Lift a ban or a preference.")


@click.command()
@book_argument
@json_flag
def marks(path: Path, as_json: bool) -> None:
    """List the banned and preferred moves. BOOK defaults to your own.

    \b
    Example:
      uci-proxy book marks my.sqlite
    """
    with reading(path) as book:
        rows = [_described(marked) for marked in all_marks(book) if marked.mark]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(["Move", "Mark", "Note", "Position"], [list(row.values()) for row in rows])
    else:
        click.echo("No move is marked.")


def _described(marked: MarkedMove) -> dict[str, str | None]:
    san = chess.Board(marked.fen, chess960=True).san(chess.Move.from_uci(marked.move))
    return {"san": san, "mark": MARK_NAMES[marked.mark], "note": marked.note, "fen": marked.fen}
