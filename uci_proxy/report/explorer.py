"""What the book's page shows, whether it is served or written to a file."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess

from uci_proxy.book.choose.explain import explain
from uci_proxy.book.choose.selection import usual_context
from uci_proxy.book.choose.walking import likeliest_lines
from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.evidence import MARK_NAMES, Ending
from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.cache import Node, tallies_at
from uci_proxy.book.storage.evidence import evidence_at
from uci_proxy.book.storage.history import games_page
from uci_proxy.book.storage.store import Book
from uci_proxy.game.keys import legal_move, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord
from uci_proxy.game.search import score_text
from uci_proxy.report.overview import Overview, overview
from uci_proxy.report.pages import render, write_page
from uci_proxy.report.score_charts import book_length_chart, course_chart
from uci_proxy.stats.lures import LEAST_TRAP

GAMES_A_PAGE = 20
_SAVED_POSITIONS = 250


def panel(book: Book, board: chess.Board, policy: Policy, opponent: int = ANYONE) -> str:
    """The table of one position's moves."""
    report = explain(book, board, policy, usual_context(book, opponent))
    ends = [end for move in report.moves for end in move.interval or ()]
    tallies = tallies_at(book, Node(position_key(board), False), opponent)
    met = {text: (own[Ending.RESULT], own[Ending.STANDING]) for text, own in tallies.items()}
    return render(
        "position",
        report=report,
        met=[(m.uci(), board.san(m), met[text]) for text in met if (m := legal_move(board, text))],
        scale=(min([0.45, *ends]) - 0.02, max([0.55, *ends]) + 0.02),
        side=chess.COLOR_NAMES[board.turn].title(),
        outcome=board.outcome(),
        marks=MARK_NAMES,
        least_trap=LEAST_TRAP,
    )


def overview_html(found: Overview) -> str:
    courses = {"Score": found.overall, "By colour": found.by_color}
    courses["By opponent"] = found.by_opponent if len(found.by_opponent) > 1 else {}
    courses["Standings of the games without a result"] = found.standing_course
    charts = [course_chart(title, own) for title, own in courses.items() if own]
    return render(
        "overview", found=found, charts=charts, lengths=book_length_chart(found.book_moves)
    )


def games_html(records: list[GameRecord], page: int = 0, has_more: bool = False) -> str:
    return render("games", records=records, page=page, has_more=has_more)


def game_facts(record: GameRecord) -> dict[str, Any]:
    notes = {
        ply: "book" if note.book else score_text(note.score or 0)
        for ply, note in record.notes.items()
        if note.book or note.cp is not None or note.mate is not None
    }
    caption = render("game", record=record)
    return {"fen": record.line.fen, "moves": record.line.moves, "notes": notes, "caption": caption}


def plies(line: Line) -> Iterator[tuple[str, str, str]]:
    """Each move in UCI and SAN, with the position after it."""
    board = line.board(0)
    for text in line.moves:
        yield text, board.san_and_push(chess.Move.from_uci(text)), board.fen()


def write_book_page(book: Book, policy: Policy, out: Path) -> None:
    """The overview, the latest games and the likeliest positions, as a graph for the script."""
    found, records = overview(book), games_page(book, 0, GAMES_A_PAGE)
    lines = list(
        itertools.islice(likeliest_lines(book, policy, usual_context(book)), _SAVED_POSITIONS)
    )
    lines += [own.line for group in (found.risen, found.fallen, found.exits) for own in group]
    panels, onward = {}, []
    for line in lines:
        board = line.board()
        panels[board.epd()] = panel(book, board, policy)
        onward += [line.then(move.uci()) for move in _listed_moves(book, board)]
    steps: dict[str, dict[str, tuple[str, str]]] = {}
    for line in [*lines, *onward, *(record.line for record in records)]:
        before = line.board(0).fen()
        for uci, san, after in plies(line):
            steps.setdefault(before.rsplit(" ", 2)[0], {})[uci] = san, after
            before = after
    games = {record.uid: game_facts(record) for record in records}
    saved = {"panels": panels, "steps": steps, "games": games}
    parts = {"overview": overview_html(found), "games": games_html(records)}
    page = render("book", name=book.path.name, policy=policy, saved=saved, parts=parts)
    write_page(out, page, like=book.path)


def _listed_moves(book: Book, board: chess.Board) -> Iterator[chess.Move]:
    position = position_key(board)
    texts = [
        *evidence_at(book, position),
        *(move for ours in (True, False) for move in tallies_at(book, Node(position, ours))),
    ]
    return filter(None, (legal_move(board, text) for text in texts))
