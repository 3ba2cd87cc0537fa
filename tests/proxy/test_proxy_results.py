"""How a running proxy records games and learns their results."""

import sqlite3
from datetime import datetime

import chess
import pytest

from tests.support import (
    FOOLS_MATE,
    RUY,
    board_after,
    cli_json,
    eventually,
    from_book,
    games_in,
    line_book,
    make_book,
    pgn,
    scripted,
    shown,
    verdicts,
)
from uci_proxy.folders import starter_book

QUEENS = "d2d4 d7d5 c2c4 e7e6 b1c3 g8f6"


@pytest.fixture
def launch(start, book):
    line_book(book, "e2e4 e7e5 g1f3")

    def launch_proxy(score="cp 100", line=RUY, *flags, **options):
        engine = scripted("--line", line, "--score", score)
        return start("--engine", engine, "--book", book, *flags, **options)

    return launch_proxy


@pytest.fixture
def results(tmp_path):
    return tmp_path / "games.pgn"


def test_game_keeps_its_book_moves_evaluations_and_opponent(launch, book):
    proxy = launch(UCI_Opponent="BOT 2100 computer Rival 2")
    proxy.play(RUY, chess.WHITE)
    proxy.send("gameover lose")
    proxy.quit()
    [game] = games_in(book)
    assert (game["color"], game["result"], game["source"]) == ("white", "0-1", "reported")
    assert (game["opponent"], game["engine"], game["book_plies"]) == ("Rival 2", "Scripted", [0, 2])
    assert game["evaluations"][0] == {"ply": 4, "cp": 100, "mate": None, "depth": 7, "nodes": None}
    assert shown(book)["e2e4"]["learned"] == [0, 0, 1]
    assert shown(book, "e2e4")["e7e5"]["learned"] == [0, 0, 0]


@pytest.mark.parametrize(
    ("score", "verdict"),
    [
        ("cp 450", ("0-1", "inferred")),
        ("cp -450", ("1-0", "inferred")),
        ("mate -3", ("1-0", "inferred")),
        ("cp 150", ("*", "unknown")),
        ("cp 0", ("*", "unknown")),
    ],
)
def test_inference_from_the_last_score(launch, book, score, verdict):
    proxy = launch(score)
    proxy.play(RUY, chess.BLACK)
    proxy.quit()
    assert verdicts(book) == [verdict]


@pytest.mark.parametrize("color", chess.COLORS)
def test_mate_is_settled_by_the_rules_even_after_a_kill(launch, book, color):
    proxy = launch(line=FOOLS_MATE, OwnBook="false")
    proxy.play(FOOLS_MATE, color)
    if color == chess.WHITE:
        proxy.sync(f"position startpos moves {FOOLS_MATE}")
    proxy.kill()
    assert verdicts(book) == verdicts(book) == [("0-1", "rules")]


def test_next_launch_stores_a_killed_proxys_game_but_not_a_living_ones(launch, book):
    living, killed = launch("cp 500"), launch("cp -500")
    living.play(RUY, chess.WHITE)
    killed.play(RUY, chess.WHITE)
    killed.kill()
    launch().quit()
    with sqlite3.connect(book) as db:
        assert db.execute("SELECT result, standing FROM games").fetchall() == [("*", "0-1")]
    living.quit()
    assert verdicts(book) == [("1-0", "inferred"), ("0-1", "inferred")]


def test_mate_that_was_only_pondered_is_not_played(launch, book):
    proxy = launch(line=FOOLS_MATE, OwnBook="false")
    proxy.play(FOOLS_MATE, chess.WHITE)
    proxy.sync(f"position startpos moves {FOOLS_MATE}", "go ponder")
    proxy.ask("stop", "bestmove")
    proxy.quit()
    assert [(game["moves"][-1], game["source"]) for game in games_in(book)] == [
        ("g2g4", "inferred")
    ]


def test_games_are_told_apart_without_ucinewgame(launch, book):
    proxy = launch("cp 500")
    for color in (chess.WHITE, chess.WHITE, chess.BLACK, chess.BLACK, chess.WHITE):
        proxy.play(RUY, color, new_game=False)
    proxy.quit()
    assert [game["color"][0] for game in games_in(book)] == list("wwbbw")


@pytest.mark.parametrize("color", chess.COLORS)
def test_bare_fens_make_one_game(start, book, color):
    proxy = start("--engine", scripted(), "--book", line_book(book, RUY))
    moves = RUY.split()
    for _ in range(2):
        for ply in range(not color, len(moves), 2):
            proxy.send(f"position fen {board_after(' '.join(moves[:ply])).fen()}")
            assert from_book(proxy.ask("go depth 1", "bestmove"))
    proxy.quit()
    assert [game["moves"] for game in games_in(book)] == [moves[: len(moves) - color]] * 2


def test_takeback_stays_one_game(launch, book):
    proxy = launch()
    proxy.play(RUY, chess.WHITE)
    last = proxy.move("e2e4 e7e5 g1f3 b8c6 f1b5 d7d6")
    proxy.quit()
    assert [game["moves"][5:] for game in games_in(book)] == [["d7d6", last]]


def test_one_process_playing_both_sides_counts_each_move_once(launch, book):
    proxy = launch(line=FOOLS_MATE, OwnBook="false")
    for ply in range(4):
        proxy.go(" ".join(FOOLS_MATE.split()[:ply]))
    proxy.go(FOOLS_MATE)
    proxy.quit()
    assert [game["color"] for game in games_in(book)] == ["white", "black"]
    assert shown(book)["f2f3"]["learned"] == [0, 0, 1]
    assert shown(book, "f2f3")["e7e5"]["learned"] == [1, 0, 0]


def test_hint_for_the_other_side_stays_our_game(launch, book):
    proxy = launch()
    proxy.play(RUY[:24], chess.WHITE)
    proxy.go(RUY[:24])
    proxy.go(f"{RUY[:24]} d7d6")
    proxy.send("gameover win")
    proxy.quit()
    assert [(game["color"], game["result"]) for game in games_in(book)] == [("white", "1-0")]


def test_deleted_book_is_made_again_and_loses_no_new_game(launch, book):
    proxy = launch()
    proxy.play(RUY, chess.WHITE)
    for path in book.parent.glob("book.sqlite*"):
        if path.is_file():
            path.unlink()
    proxy.sync("ucinewgame")
    proxy.quit()
    assert len(games_in(book)) == 1


def test_annotating_a_game_is_not_playing_it(launch, book):
    proxy = launch("cp 500")
    for ply in range(6):
        proxy.go(" ".join(QUEENS.split()[:ply]))
    proxy.quit()
    assert games_in(book) == []


def test_losses_change_the_choice(start, book):
    make_book(book, {"e2e4": (5, 5, 5), "d2d4": (5, 5, 5)})
    proxy = start("--engine", scripted(), "--book", book, BookSeed=1)
    choices = []
    for _ in range(80):
        proxy.sync("ucinewgame")
        choices.append(proxy.move())
        proxy.send(f"gameover {'lose' if choices[-1] == 'e2e4' else 'win'}")
    proxy.quit()
    assert choices[40:].count("e2e4") <= 2
    assert shown(book)["d2d4"]["learned"] == [choices.count("d2d4"), 0, 0]


def test_book_learn_false_never_writes(launch, start, book, results):
    before = book.read_bytes(), sorted(book.parent.iterdir())
    proxy = start("--engine", scripted("--line", RUY), "--book", book, handshake=False)
    proxy.set(BookLearn="false", ResultsPGN=results)
    proxy.play(RUY, chess.WHITE)
    proxy.send("gameover win")
    proxy.quit()
    assert (book.read_bytes(), sorted(book.parent.iterdir())) == before


def test_learning_goes_to_the_users_copy_of_the_starter(start, home):
    before = starter_book().read_bytes()
    proxy = start("--engine", scripted())
    assert from_book(proxy.go())
    proxy.send("gameover draw")
    proxy.quit()
    assert verdicts(home / "book.sqlite") == [("1/2-1/2", "reported")]
    assert starter_book().read_bytes() == before


def test_pgn_corrects_an_inference_when_it_arrives_late_and_in_pieces(launch, book, results):
    proxy = launch("cp 500", ResultsPGN=results)
    proxy.play(RUY, chess.WHITE)
    text = pgn(RUY, "0-1", Termination="time forfeit")
    for end in (40, len(text) - 12, len(text) - 4):
        results.write_text(text[:end])
        proxy.sync("ucinewgame")
        eventually(lambda: verdicts(book) == [("1-0", "inferred")])
    results.write_text(text)
    eventually(lambda: verdicts(book) == [("0-1", "pgn")])
    [game] = games_in(book)
    assert (game["moves"], game["forfeit"], game["opponent"]) == (RUY.split(), True, "B")
    assert shown(book)["e2e4"]["learned"] == shown(book)["e2e4"]["forfeits"] == [0, 0, 1]


def test_pgn_folder_is_read_by_the_next_launch(launch, book, tmp_path):
    folder = tmp_path / "pgn"
    folder.mkdir()
    proxy = launch(ResultsPGN=folder)
    proxy.play(RUY, chess.BLACK)
    proxy.quit()
    (folder / "A vs B.PGN").write_text(pgn(RUY, "1/2-1/2"))
    launch(ResultsPGN=folder).quit()
    assert verdicts(book) == [("1/2-1/2", "pgn")]


def test_proxies_that_share_a_new_book_count_each_game_once(start, book, results):
    engine = scripted("--line", RUY)
    proxies = [start("--engine", engine, "--book", book, handshake=False) for _ in range(4)]
    for proxy in proxies:
        proxy.send(
            f"setoption name ResultsPGN value {results}", "setoption name OwnBook value false"
        )
        proxy.send("isready")
    for proxy in proxies:
        proxy.until("readyok")
    for _ in range(3):
        for proxy in proxies:
            proxy.play(RUY, chess.WHITE)
            with results.open("a") as file:
                file.write(pgn(RUY, "1-0"))
    for proxy in proxies:
        proxy.quit()
    assert cli_json("book", "learn", book, results, "--player", "A")["added"] == 0
    assert verdicts(book) == [("1-0", "pgn")] * 12
    assert shown(book)["e2e4"]["learned"] == [12, 0, 0]


def test_locked_book_still_plays_and_keeps_the_game(launch, book):
    proxy = launch()
    with sqlite3.connect(book, isolation_level=None) as other:
        other.execute("BEGIN IMMEDIATE")
        assert from_book(proxy.go())
        proxy.send("gameover win")
        eventually(lambda: proxy.said("locked"))
        assert from_book(proxy.go())
        other.execute("ROLLBACK")
    eventually(lambda: verdicts(book) == [("1-0", "reported")])


def test_standings_teach_but_count_in_no_score(launch, book, tmp_path):
    proxy = launch("cp -500", OwnBook="false")
    before = shown(book)["e2e4"]["score"]
    for _ in range(3):
        proxy.play(RUY, chess.WHITE)
    proxy.quit()
    move, summary = shown(book)["e2e4"], cli_json("book", "summary", book)
    assert (move["learned"], move["standings"]) == ([0, 0, 0], [0, 0, 3])
    assert move["score"] < before
    assert (summary["losses"], summary["standings"]["losses"]) == (0, 3)
    cli_json("book", "export", book, tmp_path / "own.pgn", "--games")
    tags = set((tmp_path / "own.pgn").read_text().splitlines())
    assert {'[Result "*"]', '[ResultSource "inferred"]', '[Standing "0-1"]'} <= tags
    cli_json("view", book, "--html", tmp_path / "own.html")
    page = (tmp_path / "own.html").read_text(encoding="utf-8")
    assert ("3 behind" in page, "3 lost" in page) == (True, False)


@pytest.mark.parametrize("as_fen", [False, True])
@pytest.mark.parametrize("ending", ["kill", "quit", "late"])
def test_game_that_goes_on_after_a_restart_is_one_game(launch, book, ending, as_fen):
    def ask(proxy, plies):
        for ply in plies:
            moves = " ".join(RUY.split()[:ply])
            fen = f"position fen {board_after(moves).fen()}"
            proxy.send(fen if as_fen else f"position startpos moves {moves}")
            proxy.ask("go depth 1", "bestmove")

    first, second = launch("cp 500"), launch("cp -500")
    ask(first, (0, 2, 4))
    {"kill": first.kill, "quit": first.quit, "late": first.sync}[ending]()
    ask(second, (6, 8))
    second.send("gameover lose")
    second.quit()
    first.kill()
    [game] = games_in(book)
    assert (game["moves"], game["result"]) == (RUY.split()[:9], "0-1")
    assert [own["cp"] for own in game["evaluations"]] == [500, -500, -500]
    assert (shown(book)["e2e4"]["learned"], shown(book)["e2e4"]["standings"]) == (
        [0, 0, 1],
        [0] * 3,
    )
    assert cli_json("book", "check", book)["ok"]


@pytest.mark.parametrize("lines", [1, 2])
def test_backward_review_stores_no_game(start, book, lines):
    multipv = "option name MultiPV type spin default 1 min 1 max 9"
    engine = scripted("--line", FOOLS_MATE, "--declare", multipv)
    proxy = start("--engine", engine, "--book", line_book(book, FOOLS_MATE[:9]), MultiPV=lines)
    for ply in range(4, -1, -1):
        moves = " ".join(FOOLS_MATE.split()[:ply])
        proxy.send(f"position fen {chess.STARTING_FEN} moves {moves}")
        assert not from_book(proxy.ask("go movetime 10", "bestmove"))
    proxy.kill()
    assert games_in(book) == []


def test_an_empty_opponent_has_no_name(launch, book):
    proxy = launch(UCI_Opponent="<empty>")
    proxy.play(RUY, chess.WHITE)
    proxy.quit()
    assert games_in(book)[0]["opponent"] == ""


def test_the_wait_for_a_locked_book_ends_before_readyok(launch, book, tmp_path):
    """The host starts the clock on that, so the engine must not hear `isready` earlier."""
    proxy = launch("cp 100", RUY, "--log", tmp_path / "log")
    proxy.play(RUY, chess.WHITE)
    with sqlite3.connect(book, isolation_level=None) as other:
        other.execute("BEGIN IMMEDIATE")
        proxy.sync("ucinewgame")
        other.execute("ROLLBACK")
    lines = (tmp_path / "log").read_text().splitlines()
    new_game, ready = (
        datetime.fromisoformat([line for line in lines if line.endswith(text)][-1][:23])
        for text in ("host>   ucinewgame", ">host   readyok")
    )
    assert (ready - new_game).total_seconds() >= 0.24


def test_game_keeps_its_conditions_and_what_the_host_imposed(start, book, results):
    engine = scripted("--line", RUY, "--nodes", 1234)
    proxy = start("--engine", engine, "--book", book, OwnBook="false", ResultsPGN=results)
    proxy.set(UCI_Opponent="BOT 2100 computer B")
    proxy.go(RUY[:24], "go wtime 59000 btime 60000 winc 600 binc 600")
    proxy.sync("ucinewgame")
    eventually(lambda: games_in(book))
    [game] = games_in(book)
    facts = ("imposed_plies", "time_control", "opponent_rating", "event")
    assert [game[name] for name in facts] == [4, "60+0.6", 2100, None]
    assert game["clocks"] == [{"ply": 5, "ours": 60000, "theirs": 59000}]
    assert game["evaluations"][0]["nodes"] == 1234
    moves = "1. e4 {book} e5 {book} 2. Nf3 {book} Nc6 {book} 3. Bb5 {book} a6 {+1.0/7} 0-1"
    results.write_text(f'[Event "Cup"]\n[TimeControl "40/60"]\n[WhiteElo "2150"]\n\n{moves}\n')
    proxy.quit()
    assert [games_in(book)[0][name] for name in facts] == [5, "40/60", 2150, "Cup"]
