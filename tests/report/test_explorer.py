"""The explorer by touch, by pasting and by opponent."""

import shlex

import chess
import pytest
from playwright.sync_api import expect

from tests.report.browsing import PROMOTING, add_games, centre, expect_moves, type_in
from tests.support import RUY, cli_json, make_book, shown


@pytest.fixture
def phone(browser):
    context = browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True)
    yield context.new_page()
    context.close()


def drag_by_finger(page, origin, target):
    session = page.context.new_cdp_session(page)
    (x, y), (to_x, to_y) = centre(page, origin), centre(page, target)
    for kind, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
        point = {"x": x + share * (to_x - x), "y": y + share * (to_y - y)}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_dragging_promoting_and_a_failed_paste_on_a_phone(played, serve, phone):
    phone.goto(serve(played))
    expect_moves(phone, "")
    drag_by_finger(phone, "e2", "e4")
    expect_moves(phone, "e4")
    type_in(phone, "Ke2")
    expect(phone.locator("#problem")).to_contain_text("Ke2")
    expect(phone.locator("#problem")).to_be_in_viewport()
    expect_moves(phone, "e4")
    type_in(phone, "d4 d5 c4")
    expect_moves(phone, "d4 d5 c4")
    expect(phone.locator("#opening")).to_have_text("D06 Queen's Gambit")
    type_in(phone, PROMOTING.split()[0])
    expect_moves(phone, "", PROMOTING)
    phone.locator("#board").scroll_into_view_if_needed()
    for square in ("a7", "a8"):
        phone.touchscreen.tap(*centre(phone, square))
    phone.tap("text=Knight")
    expect_moves(phone, "a8=N", PROMOTING)


def test_one_opponents_games_the_keys_and_the_commands(book, serve, page):
    make_book(book, {"e2e4": (50, 30, 20), "d2d4": (20, 70, 10)})
    add_games(book, RUY, "1-0", 3, "Weak")
    add_games(book, RUY, "0-1", 2, "Strong")
    page.goto(serve(book))
    row = page.locator("[data-move=e2e4]")
    expect(row.get_by_label("3 won, 0 drawn, 2 lost")).to_be_visible()
    page.select_option("#opponent", label="Weak")
    expect(row.get_by_label("3 won, 0 drawn, 0 lost")).to_be_visible()
    row.click()
    expect(page.locator(".met").get_by_label("3 won, 0 drawn, 0 lost")).to_be_visible()
    page.focus("#opponent")
    page.keyboard.press("ArrowRight")
    expect_moves(page, "e4 e5")
    page.go_back()
    expect_moves(page, "e4")
    page.press("#opponent", "ArrowLeft")
    expect_moves(page, "")
    expect(page.locator("#opponent option:checked")).to_have_text("Weak")

    command = page.locator("[data-move=d2d4] + .why input").first.input_value()
    cli_json(*shlex.split(command)[1:])
    assert shown(book)["d2d4"]["mark"] == "banned"
    expect(page.locator("[data-move=d2d4] + .why")).to_contain_text("It is banned.")

    page.click("[data-tab=games]")
    expect(page.locator(".recorded li")).to_have_count(5)
    page.select_option("[name=result]", "loss")
    page.click("#filter button")
    expect(page.locator(".recorded li")).to_have_count(2)
    expect(page.locator(".recorded")).not_to_contain_text("Weak")


def test_it_moves_on_from_the_starter_to_the_users_own_book(home, serve, page, tmp_path):
    (tmp_path / "b3.pgn").write_text("1. b3 {my own idea} *")
    page.goto(serve(f"--set=BookRepertoire={tmp_path / 'b3.pgn'}"))
    expect(page.locator("[data-move=b2b3]")).to_contain_text("repertoire")
    expect(page.locator(".note")).to_have_text("my own idea")
    home.mkdir(exist_ok=True)
    add_games(make_book(home / "book.sqlite", {}), "b2b3 e7e5 c1b2", "1-0", 4)
    expect(page.get_by_label("4 won, 0 drawn, 0 lost")).to_be_visible()
    expect(page.locator("#fen")).to_have_value(chess.STARTING_FEN)
