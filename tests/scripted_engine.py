"""An engine that plays given lines, reports a given score, and fails on request."""

import argparse
import os
import sys
import time
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--name", default="Scripted")
parser.add_argument("--line", action="append", default=[], help="moves to follow")
parser.add_argument("--score", default="cp 100")
parser.add_argument("--heard", type=Path, help="file that gets each line received")
parser.add_argument("--crash-on", help="exit on a line that begins with this")
parser.add_argument("--once", type=Path, help="crash only while this file is missing")
parser.add_argument("--poison", help="exit on go after a line that holds this")
parser.add_argument("--ignore", action="append", default=[], help="commands to ignore")
parser.add_argument("--say", help="the bestmove, legal or not")
parser.add_argument("--immortal", action="store_true", help="outlive the closed input")
parser.add_argument("--flood", help="on go, print this for ever; a | ends a line")
parser.add_argument("--deaf-after", help="read nothing after a line that begins with this")
flags = parser.parse_args()

OPTIONS = """option name Hash type spin default 16 min 1 max 1024
option name Ponder type check default false
option name OwnBook type check default true
option name BookFile type string default own.bin
option name Clear Hash type button"""


def say(text):
    sys.stdout.buffer.write(text.encode(errors="surrogateescape") + b"\n")
    sys.stdout.flush()


def answer(position):
    head, _, tail = position.partition("moves")
    played = tail.split()
    for line in map(str.split, flags.line):
        if "startpos" in head and line[: len(played)] == played and len(line) > len(played):
            return line[len(played)]
    import chess

    board = chess.Board(head.partition("fen")[2].strip() or chess.STARTING_FEN)
    for move in played:
        board.push_uci(move)
    return min((move.uci() for move in board.legal_moves), default="(none)")


def finish(position):
    move = flags.say or answer(position)
    say(f"info depth 7 score {flags.score} pv {move}\nbestmove {move}")


def main():
    position, waiting, poisoned = "position startpos", None, False
    for raw in sys.stdin.buffer:
        line = raw.decode(errors="surrogateescape").strip()
        word = line.partition(" ")[0]
        if flags.heard:
            with flags.heard.open("ab") as file:
                file.write(raw)
        poisoned |= bool(flags.poison and flags.poison in line)
        crash = flags.crash_on and line.startswith(flags.crash_on)
        if (crash or (poisoned and word == "go")) and not (flags.once and flags.once.exists()):
            if flags.once:
                flags.once.touch()
            os._exit(3)
        if flags.deaf_after and line.startswith(flags.deaf_after):
            time.sleep(120)
        while word == "go" and flags.flood and not (flags.once and flags.once.exists()):
            os.write(1, os.fsencode(flags.flood.replace("|", "\n")) * 5000)
        if word in flags.ignore:
            continue
        if word == "uci":
            say(f"id name {flags.name}\nid author nobody\n\n{OPTIONS}\nuciok ")
        elif word == "isready":
            say("readyok")
        elif word == "position":
            position = line
        elif word == "go" and ("ponder" in line or "infinite" in line):
            waiting = position
        elif word == "go":
            finish(position)
        elif word in ("stop", "ponderhit") and waiting:
            finish(waiting)
            waiting = None
        elif word == "echo":
            say(line)
        elif word == "quit":
            break
    if flags.immortal:
        time.sleep(120)


main()
