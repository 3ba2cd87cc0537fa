"""What the browser tests share."""

import uuid

import chess
from playwright.sync_api import expect

from uci_proxy.book.learn.update import updating
from uci_proxy.book.storage.store import Book
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord, Note
from uci_proxy.game.result import Result, Source, Verdict

HOSTILE = '</script><img src=x onerror="alert(1)"> $x$ {{7*7}}'
PROMOTING = "7k/P7/8/8/8/8/8/K7 w - - 0 1"


def add_games(path, moves, result, count, opponent="Rival", source=Source.PGN, engine="E"):
    line = Line(None, tuple(moves.split()))
    notes = {0: Note(True), 2: Note(False, 35, None, 9)}
    with Book.write(path) as book, updating(book) as update:
        for _ in range(count):
            verdict = Verdict(Result(result), source, HOSTILE)
            update.add_game(
                GameRecord(uuid.uuid4().hex, True, line, verdict, 0, notes, 2, engine, opponent)
            )


def expect_moves(page, moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for san in moves.split():
        board.push_san(san)
    expect(page.locator("#fen")).to_have_value(board.fen())


def centre(page, square, flipped=False):
    box = page.locator("#board").bounding_box()
    steps = ["abcdefgh".index(square[0]), 8 - int(square[1])]
    x, y = ((7 - step if flipped else step) + 0.5 for step in steps)
    return box["x"] + x * box["width"] / 8, box["y"] + y * box["width"] / 8


def type_in(page, text):
    page.fill("#typed", text)
    page.press("#typed", "Enter")
