"""The array code that imports games, against python-chess."""

import random
from collections import Counter

import chess
import chess.polyglot
import numpy as np
import pytest

from uci_proxy.book.ingest import tallying
from uci_proxy.game.bulk_keys import keys_from_start
from uci_proxy.game.bulk_san import resolve_all
from uci_proxy.game.keys import move_key
from uci_proxy.game.packed import pack_move

PLIES = 120


def wild_game(rng):
    """Random play that seeks out castling, en passant, promotion and pins."""
    board = chess.Board()
    while board.ply() < PLIES and (moves := list(board.legal_moves)):
        special = [
            m for m in moves if m.promotion or board.is_en_passant(m) or board.is_castling(m)
        ]
        # Kings and rooks mostly stay at home, so that castling comes up.
        calm = [
            m for m in moves if board.piece_type_at(m.from_square) not in (chess.KING, chess.ROOK)
        ]
        board.push(rng.choice(rng.choice([special or calm or moves] * 8 + [moves])))
    return board.move_stack


def resolved(games):
    vocabulary = ["", *sorted({san for game in games for san in game})]
    numbers = {san: number for number, san in enumerate(vocabulary)}
    rows = [[numbers[san] for san in game] + [0] * (PLIES - len(game)) for game in games]
    return resolve_all(np.array(rows), vocabulary)


@pytest.fixture(scope="module")
def games():
    rng, games = random.Random(1), []
    for _ in range(150):
        board, plies = chess.Board(), []
        for move in wild_game(rng):
            plies.append((board.copy(stack=False), move, board.san(move).rstrip("+#")))
            board.push(move)
        games.append(plies)
    return games


def test_legal_games_give_the_same_moves_and_keys(games):
    sans = [[san for _, _, san in game] for game in games]
    assert all(any(mark in san for game in sans for san in game) for mark in ("O-O-O", "=N", "R1"))
    assert any(board.is_en_passant(move) for game in games for board, move, _ in game)
    moves, followed = resolved(sans)
    keys = keys_from_start(moves).view(np.uint64)
    assert followed.all()
    for row, game in enumerate(games):
        for ply, (board, move, _) in enumerate(game):
            assert moves[row, ply] == pack_move(move_key(board, move))
            assert keys[row, ply] == chess.polyglot.zobrist_hash(board)


def test_a_move_is_accepted_exactly_when_python_chess_accepts_it(games):
    rng, trials = random.Random(2), []
    for game in games:
        for ply in rng.sample(range(len(game)), min(12, len(game))):
            board = game[ply][0]
            # Moves that only the king's safety forbids, without disambiguation; and others' moves.
            words = {"O-O", "O-O-O", *(san for _, _, san in rng.sample(game, min(8, len(game))))}
            for move in board.pseudo_legal_moves:
                letter = chess.piece_symbol(board.piece_type_at(move.from_square)).upper()
                start = f"{chess.FILE_NAMES[move.from_square % 8]}x" if letter == "P" else letter
                if rng.random() < 0.2 or not board.is_legal(move) or move.promotion:
                    words.add(start + chess.square_name(move.to_square))
            trials += [(board, [s for _, _, s in game[:ply]] + [word]) for word in sorted(words)]
    moves, followed = resolved([sans for _, sans in trials])
    outcomes = Counter()
    for row, (board, sans) in enumerate(trials):
        try:
            expected = pack_move(move_key(board, board.parse_san(sans[-1])))
        except ValueError:
            expected = None
        assert (moves[row, len(sans) - 1] if followed[row] else None) == expected, (board, sans[-1])
        outcomes[expected is None] += 1
    assert min(outcomes.values()) > 3000


def test_keys_that_differ_only_in_their_last_bits_stay_apart():
    positions, moves = np.array([1, 2, 1, 2, 1, -5]), np.array([7, 7, 7, 3, 3, 7], np.uint16)
    rows = tallying._summed(positions, moves, np.ones((6, 3), bool), np.ones(6, bool))
    found = [(row["position"], row["move"], row["tally"][0]) for row in rows]
    assert found == [(-5, 7, 1), (1, 3, 1), (1, 7, 2), (2, 3, 1), (2, 7, 1)]
