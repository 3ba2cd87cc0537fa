"""What a game or an analysis adds to the tables that are derived from them."""

from collections.abc import Iterable

import chess

from uci_proxy.book.analyses import put_analysis
from uci_proxy.book.backup import mark_stale
from uci_proxy.book.depths import put_depths
from uci_proxy.book.evidence import THINKING, Kind, counts_at
from uci_proxy.book.scales import calibration_keys
from uci_proxy.book.store import Book
from uci_proxy.book.visits import Step, half_points, steps, trail
from uci_proxy.game.analysis import Analysis
from uci_proxy.game.depths import DepthTable
from uci_proxy.game.keys import legal_move, move_key, position_key
from uci_proxy.game.record import GameRecord
from uci_proxy.game.result import Result, Source, Tally
from uci_proxy.uci.options import STAND_IN_NAME

LEARNED_PLIES = 40
"""A game teaches this far, or to its last book move if that came later."""


def counted(record: GameRecord) -> dict[tuple[int, str, int], Tally]:
    """What the game adds to the table `learned`."""
    verdict = record.verdict
    if verdict.outcome is Result.UNKNOWN or record.weakened:
        return {}
    is_standing = verdict.source is Source.INFERRED
    kind = Kind.STANDING if is_standing else Kind.FORFEIT if verdict.forfeit else Kind.RESULT
    tally = verdict.outcome.tally(record.color)
    return {(position, move, kind.value): tally for position, move in _lessons(record)}


def _lessons(record: GameRecord) -> set[tuple[int, str]]:
    """The positions and moves that a game's result counts for.

    Only our own moves: the opponent's results tell how strong it is, not how we would fare.
    """
    horizon = max([LEARNED_PLIES, *(ply + 1 for ply, note in record.notes.items() if note.book)])
    took_over = min((ply for ply, note in record.notes.items() if not note.book), default=None)
    found = set()
    board = record.line.board(0)
    for ply, text in enumerate(record.line.moves[:horizon]):
        move = chess.Move.from_uci(text)
        if board.turn == record.color:
            position = position_key(board)
            found.add((position, move_key(board, move)))
            if ply == took_over:
                found.add((position, THINKING))
        board.push(move)
    return found


def learn(book: Book, record: GameRecord, row: int, times: int = 1) -> None:
    """Count the game in this row of the log, or with `times` -1 take it back."""
    count_game(book, record, times)
    trace(book, record, row, times)


def count_game(book: Book, record: GameRecord, times: int = 1) -> None:
    tallies = counted(record)
    book.db.executemany(
        "INSERT INTO learned VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " wins = wins + excluded.wins, draws = draws + excluded.draws,"
        " losses = losses + excluded.losses",
        [(*key, *(times * count for count in tally)) for key, tally in tallies.items()],
    )
    if times < 0:
        book.db.executemany(
            "DELETE FROM learned WHERE position = ? AND move = ? AND kind = ?"
            " AND wins + draws + losses = 0",
            list(tallies),
        )


def trace(book: Book, record: GameRecord, row: int, times: int = 1) -> None:
    """Enter a game's way into the position graph, or take it out."""
    way = list(trail(record))
    if times > 0:
        _link(book, (step for step, _, _ in way))
        book.db.executemany(
            "INSERT INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(step.position, ours, record.started, row, *visit) for step, ours, visit in way],
        )
    else:
        book.db.executemany(
            "DELETE FROM visits WHERE position = ? AND ours = ? AND started = ? AND game = ?",
            [(step.position, ours, record.started, row) for step, ours, _ in way],
        )
    book.db.executemany(
        "INSERT INTO calibration VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " games = games + excluded.games, half_points = half_points + excluded.half_points",
        [(*key, times, times * (half_points(record) or 0)) for key in calibration_keys(record)],
    )
    for ply, (step, ours, visit) in enumerate(way):
        mark_stale(book, (step.position, ours), ply, [visit.opponent])


def add_analysis(book: Book, analysis: Analysis) -> bool:
    """False if the book has a larger analysis of that position, and for one by the stand-in."""
    position = position_key(analysis.line.board())
    if is_new := analysis.engine != STAND_IN_NAME and put_analysis(book, position, analysis):
        attach(book, position, analysis)
    return is_new


def add_depths(book: Book, table: DepthTable) -> bool:
    """False if the book has a deeper table of that position."""
    position = position_key(table.line.board())
    if is_new := table.engine != STAND_IN_NAME and put_depths(book, position, table):
        attach(book, position, table)
    return is_new


def attach(book: Book, position: int, analysis: Analysis | DepthTable) -> None:
    """Join an analysed position to the graph, for us and for an opponent who moves there."""
    _link(book, steps(analysis.line))
    board = analysis.line.board()
    _link(book, _onward(book, board, analysis.scores))
    if board.move_stack:
        # Its siblings may transpose into analysed positions that no stored line reaches so.
        board.pop()
        _link(book, _onward(book, board, ()))
    for ours in (True, False):
        mark_stale(book, (position, ours), len(analysis.line.moves), None)


def _onward(book: Book, board: chess.Board, analysed: Iterable[str]) -> list[Step]:
    position, found = position_key(board), []
    imported = [move for move, own in counts_at(book, position).items() if own.is_imported]
    for text in {*analysed, *imported}:
        if move := legal_move(board, text):
            board.push(move)
            found.append(Step(position, text, position_key(board)))
            board.pop()
    return found


def _link(book: Book, found: Iterable[Step]) -> None:
    book.db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", found)
