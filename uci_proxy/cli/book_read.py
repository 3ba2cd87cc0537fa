"""Commands that look into a book."""

from pathlib import Path
from typing import Any

import chess
import click

from uci_proxy.book.choose.explain import MoveReport, PositionReport, explain
from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import MARK_NAMES
from uci_proxy.book.storage.games import all_games
from uci_proxy.book.tools.opponents import opponent_named
from uci_proxy.cli.arguments import (
    board_from,
    book_argument,
    context_flags,
    context_from,
    context_text,
    fen_flag,
    moves_flag,
    policy_from,
    set_flag,
)
from uci_proxy.cli.output import TEXT, json_flag, print_json, print_table
from uci_proxy.formats.reading import reading
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Tally

_SHOWN_PLIES = 8


@click.command()
@book_argument
@moves_flag
@fen_flag
@click.option(
    "--opponent", metavar="NAME", type=TEXT, help="Against this one, as 'book games' names it."
)
@context_flags
@set_flag
@json_flag
def show(path: Path, opponent: str | None, as_json: bool, **flags: Any) -> None:
    """Show one position's moves, the evidence on each, and how often it is chosen.

    Counts are wins-draws-losses, and the rest are per cent, for the side that moves. Prior is
    from imported games, Eval from the engine, and Backed from the positions that follow.
    Score joins them with the learned results, and with the standings of games whose result is
    not known. BOOK defaults to your own.

    \b
    Example:
      uci-proxy book show my.sqlite --moves "e2e4 e7e5"
    """
    board, policy = board_from(flags["fen"], flags["moves"]), policy_from(flags["settings"])
    with reading(path) as book:
        context = context_from(book, flags, opponent_named(book, opponent) if opponent else ANYONE)
        report = explain(book, board, policy, context)
    if as_json:
        print_json(position_json(report))
    else:
        click.echo(f"{path}\n{report.fen}")
        print_position(report)
        if any(move.evidence.found_by for move in report.moves):
            click.echo(f"Chosen is for {context_text(context)}.")
        if opponent:
            click.echo(f"Score and Chosen are for {opponent}; the other columns count all games.")


def position_json(report: PositionReport) -> dict[str, object]:
    return {
        "fen": report.fen,
        "moves": list(map(_move_json, report.moves)),
        "out_of_book": report.out_of_book,
        "analysis_depth": report.analysis_depth,
        "thinking": report.thinking,
    }


def _move_json(move: MoveReport) -> dict[str, object]:
    stats = move.evidence.stats
    return {
        "uci": move.uci,
        "san": move.san,
        "imported": move.evidence.imported,
        "learned": move.learned,
        "forfeits": move.forfeits,
        "standings": move.standings,
        "weight": move.evidence.weight,
        "mark": MARK_NAMES[move.evidence.mark],
        "note": move.note,
        "found_by": move.evidence.found_by,
        "prior": move.prior,
        "cp": move.cp,
        "evaluation": stats and stats.evaluation,
        "backed_up": move.backed_up,
        "evaluation_games": stats.evaluation_games if stats else 0.0,
        "result_games": stats.result_games if stats else 0.0,
        "score": move.score,
        "interval": move.interval,
        "probability": move.probability,
        "swing": move.swing,
        "lure": move.lure,
    }


def print_position(report: PositionReport) -> None:
    has_standings = any(move.standings.games for move in report.moves)
    headings = ["Move", ">Imported", ">Prior", ">Learned", *[">Standings"] * has_standings]
    headings += [">Eval", ">Backed", ">Score", ">95%", ">Chosen"]
    if report.moves:
        print_table(headings, (_move_row(move, has_standings) for move in report.moves))
    for move in report.moves:
        if mark := MARK_NAMES[move.evidence.mark]:
            click.echo(": ".join(filter(None, [f"{move.san} is {mark}", move.note])))
    if report.analysis_depth:
        click.echo(f"Analysed to depth {report.analysis_depth}.")
    if report.out_of_book:
        click.echo(f"The engine thinks here: {report.out_of_book}.")


def _move_row(move: MoveReport, has_standings: bool) -> list[str]:
    stats = move.evidence.stats
    return [
        move.san,
        _tally(move.evidence.imported),
        _per_cent(move.prior),
        _tally(move.learned),
        *[_tally(move.standings)] * has_standings,
        *map(_per_cent, (stats.evaluation if stats else None, move.backed_up, move.score)),
        "-".join(f"{100 * end:.0f}" for end in move.interval or ()),
        f"{move.probability:.1%}",
    ]


def _per_cent(score: float | None) -> str:
    return "" if score is None else f"{100 * score:.1f}"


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
    with reading(path) as book:
        records = list(all_games(book))
    if as_json:
        print_json([_game_json(record) for record in records])
    elif records:
        headings = ["Started (UTC)", "Colour", "Opponent", "Result", "Standing", "Source"]
        headings += [">Plies", "Opening"]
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
        "weakened": record.weakened,
        "imposed_plies": record.imposed_plies,
        "time_control": record.time_control or None,
        "event": record.event or None,
        "opponent_rating": record.opponent_rating,
        "clocks": [
            {"ply": ply, "ours": note.clock, "theirs": note.their_clock}
            for ply, note in record.notes.items()
            if note.clock is not None
        ],
        "engine": record.engine,
        "opponent": record.opponent_name,
        "book_plies": [ply for ply, note in record.notes.items() if note.book],
        "evaluations": [
            {"ply": ply, "cp": note.cp, "mate": note.mate, "depth": note.depth, "nodes": note.nodes}
            for ply, note in record.notes.items()
            if note.cp is not None or note.mate is not None
        ],
    }


def _game_row(record: GameRecord) -> list[object]:
    return [
        f"{record.when:%Y-%m-%d %H:%M}",
        chess.COLOR_NAMES[record.color],
        record.opponent_name,
        record.verdict.result,
        record.verdict.standing or "",
        record.verdict.source
        + " (forfeit)" * record.verdict.forfeit
        + " (weakened)" * record.weakened,
        len(record.line.moves),
        record.line.cut(_SHOWN_PLIES).san(),
    ]
