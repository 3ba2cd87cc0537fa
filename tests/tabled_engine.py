"""An engine that reads its values by depth from a table, and reports them in odd ways on request.

The table maps moves from the start position to each reply's scores from depth 1.
"""

import argparse
import json
import sys

import chess

parser = argparse.ArgumentParser()
parser.add_argument("table", type=json.loads)
parser.add_argument("--multipv", type=int, default=500, help="0 has no such option")
parser.add_argument("--skip", type=int, action="append", default=[], help="a silent depth")
parser.add_argument("--bounds", action="store_true", help="wild bounds around each exact score")
flags = parser.parse_args()
OTHER_MOVES = [-500]


def epd_after(moves):
    board = chess.Board()
    for move in moves.split():
        board.push_uci(move)
    return board.epd()


TABLE = {epd_after(moves): scores for moves, scores in flags.table.items()}


def value(board, move, depth):
    return TABLE[board.epd()].get(move.uci(), OTHER_MOVES)[:depth][-1]


def values(board, depth):
    moves = sorted(board.legal_moves, key=str)
    if board.epd() in TABLE:
        return {move: value(board, move, depth) for move in moves}
    before = board.copy()
    last = before.pop() if before.move_stack else None
    return dict.fromkeys(moves, -value(before, last, depth + 1) if before.epd() in TABLE else 0)


def search(board, deepest, lines):
    for depth in range(1, deepest + 1):
        ranked = sorted(values(board, depth).items(), key=lambda entry: -entry[1])
        for rank, (move, cp) in enumerate([] if depth in flags.skip else ranked[:lines], 1):
            after = board.copy()
            after.push(move)
            pv = f"{move} {min(map(str, after.legal_moves), default='')}"
            wild = [f"{cp + 900} lowerbound"] * flags.bounds
            for score in [*wild, cp, *wild]:
                print(f"info depth {depth} multipv {rank} score cp {score} pv {pv}")
    print("bestmove", ranked[0][0])


def main():
    board, lines = chess.Board(), 1
    for words in map(str.split, sys.stdin):
        match words:
            case ["uci"]:
                option = f"option name MultiPV type spin default 1 min 1 max {flags.multipv}\n"
                print(f"id name Tabled\n{option * bool(flags.multipv)}uciok")
            case ["isready"]:
                print("readyok")
            case ["setoption", "name", "MultiPV", "value", count]:
                lines = int(count)
            case ["position", *rest]:
                start, _, moves = " ".join(rest).partition("moves")
                board = chess.Board(start.partition("fen")[2].strip() or chess.STARTING_FEN)
                for move in moves.split():
                    board.push_uci(move)
            case ["go", "depth", depth]:
                search(board, int(depth), lines)
            case ["quit"]:
                break
        sys.stdout.flush()


main()
