"""Commands that look into a book."""

from pathlib import Path

import chess
import click

from uci_proxy.book.evidence import MARK_NAMES
from uci_proxy.book.explain import PositionReport, explain
from uci_proxy.book.games import all_games
from uci_proxy.book.pending import read_up_to_date
from uci_proxy.cli.arguments import (
    board_from,
    book_argument,
    fen_flag,
    moves_flag,
    policy_from,
    set_flag,
)
from uci_proxy.cli.output import json_flag, print_json, print_table
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Tally

_SHOWN_PLIES = 8


@click.command()
@book_argument
@moves_flag
@fen_flag
@set_flag
@json_flag
def show(path: Path, moves: str, fen: str | None, settings: tuple[str, ...], as_json: bool) -> None:
    """Show one position's moves, and how often each is chosen.

    Counts are wins-draws-losses of the side that moves. BOOK defaults to your own.

    \b
    Example:
      uci-proxy book show my.sqlite --moves "e2e4 e7e5"
    """
    board, policy = board_from(fen, moves), policy_from(settings)
    with read_up_to_date(path) as book:
        report = explain(book, board, policy)
    if as_json:
        print_json(position_json(report))
    else:
        click.echo(f"{path}\n{report.fen}")
        print_position(report)


def position_json(report: PositionReport) -> dict[str, object]:
    moves = [
        {
            "uci": move.uci,
            "san": move.san,
            "imported": move.evidence.imported,
            "learned": move.evidence.learned,
            "forfeits": move.evidence.forfeited,
            "weight": move.evidence.weight,
            "mark": MARK_NAMES[move.evidence.mark],
            "note": move.note,
            "score": move.score,
            "probability": move.probability,
        }
        for move in report.moves
    ]
    return {"fen": report.fen, "moves": moves, "out_of_book": report.out_of_book}


def print_position(report: PositionReport) -> None:
    if report.moves:
        print_table(
            ["Move", ">Imported", ">Learned", ">Score", ">Chosen", ""],
            [
                (
                    move.san,
                    _tally(move.evidence.imported),
                    _tally(move.evidence.learned),
                    "" if move.score is None else f"{move.score:.1%}",
                    f"{move.probability:.1%}",
                    ": ".join(filter(None, [MARK_NAMES[move.evidence.mark], move.note])),
                )
                for move in report.moves
            ],
        )
    if report.out_of_book:
        click.echo(f"The engine thinks here: {report.out_of_book}.")


def _tally(tally: Tally) -> str:
    return "-".join(map(str, tally)) if tally.games else ""


@click.command()
@book_argument
@json_flag
def games(path: Path, as_json: bool) -> None:
    """List the games played, oldest first. BOOK defaults to your own.

    \b
    Example:
      uci-proxy book games my.sqlite --json
    """
    with read_up_to_date(path) as book:
        records = list(all_games(book))
    if as_json:
        print_json([_game_json(record) for record in records])
    elif records:
        headings = ["Started (UTC)", "Colour", "Opponent", "Result", "Source", ">Plies", "Opening"]
        print_table(headings, map(_game_row, records))
    else:
        click.echo("No games have been played yet.")


def _game_json(record: GameRecord) -> dict[str, object]:
    return {
        "id": record.uid,
        "started": record.when.isoformat(timespec="seconds"),
        "color": chess.COLOR_NAMES[record.color],
        "fen": record.line.fen,
        "chess960": record.line.chess960,
        "moves": record.line.moves,
        **record.verdict._asdict(),
        "engine": record.engine,
        "opponent": record.opponent_name,
        "book_plies": [ply for ply, note in record.notes.items() if note.book],
        "evaluations": [
            {"ply": ply, "cp": note.cp, "mate": note.mate, "depth": note.depth}
            for ply, note in record.notes.items()
            if note.cp is not None or note.mate is not None
        ],
    }


def _game_row(record: GameRecord) -> list[object]:
    opening = map(chess.Move.from_uci, record.line.moves[:_SHOWN_PLIES])
    return [
        f"{record.when:%Y-%m-%d %H:%M}",
        chess.COLOR_NAMES[record.color],
        record.opponent_name,
        record.verdict.result,
        record.verdict.source + (" (forfeit)" if record.verdict.forfeit else ""),
        len(record.line.moves),
        record.line.board(0).variation_san(opening),
    ]
