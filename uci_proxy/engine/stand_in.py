"""A weak UCI engine for machines that have no real one. It runs as a script of its own."""

import itertools
import random
import sys
import threading
import time

import chess

_MATE = 30_000
_VALUES = {chess.PAWN: 100, chess.KNIGHT: 310, chess.BISHOP: 320, chess.ROOK: 500, chess.QUEEN: 920}
_CENTRE = chess.BB_CENTER | 0x00003C3C3C3C0000
_UNLIMITED = 10**12
_speaking = threading.Lock()


class _OutOfBudget(Exception):
    pass


def _say(line: str) -> None:
    with _speaking:
        print(line, flush=True)


def _evaluate(board: chess.Board) -> int:
    def worth(color: chess.Color) -> int:
        own = board.occupied_co[color]
        far_half = 0xFFFFFFFF << 32 if color == chess.WHITE else 0xFFFFFFFF
        return (
            sum(v * board.pieces_mask(piece, color).bit_count() for piece, v in _VALUES.items())
            + 12 * (own & _CENTRE & ~board.kings & ~board.queens).bit_count()
            + 15 * (own & board.pawns & far_half).bit_count()
        )

    return worth(board.turn) - worth(not board.turn)


class _Search(threading.Thread):
    def __init__(self, board: chess.Board, words: list[str]) -> None:
        super().__init__(daemon=True)
        self.board, self.words, self.nodes = board.copy(), words, 0
        self.limits = {k: int(v) for k, v in itertools.pairwise(words) if v.isdecimal()}
        self.stopped = False
        self.may_answer = threading.Event()
        self.deadline = float(_UNLIMITED)
        if "ponder" not in words:
            self.start_clock()

    def start_clock(self) -> None:
        side = "w" if self.board.root().turn ^ bool(len(self.board.move_stack) % 2) else "b"
        budget = self.limits.get("movetime", self.limits.get(f"{side}time", _UNLIMITED) // 40)
        self.deadline = time.monotonic() + budget / 1000
        if "infinite" not in self.words:
            self.may_answer.set()

    def stop(self) -> None:
        self.stopped = True
        self.may_answer.set()
        self.join()

    def run(self) -> None:
        moves = list(self.board.legal_moves)
        moves = [move for move in moves if move.uci() in self.words] or moves
        # Ties then fall at random; without that, its shallow searches replay one game.
        random.shuffle(moves)
        last_depth = self.limits.get("depth", 2 * self.limits.get("mate", 16)) if moves else 0
        try:
            for depth in range(1, last_depth + 1):
                best, score = self._best(self.board.copy(), moves, depth)
                moves.sort(key=best.__ne__)
                plies = _MATE - abs(score)
                mate = (plies + 1) // 2 * (1 if score > 0 else -1)
                value = f"mate {mate}" if plies < 100 else f"cp {score}"
                _say(f"info depth {depth} score {value} nodes {self.nodes} pv {best}")
                if plies < 100:
                    break
        except _OutOfBudget:
            pass
        self.may_answer.wait()
        _say(f"bestmove {moves[0] if moves else '0000'}")

    def _best(
        self, board: chess.Board, moves: list[chess.Move], depth: int
    ) -> tuple[chess.Move, int]:
        best, alpha = moves[0], -_MATE
        for move in moves:
            board.push(move)
            drawn = board.is_repetition(2)
            score = 0 if drawn else -self._value(board, depth - 1, 1, -_MATE, -alpha)
            board.pop()
            if score > alpha:
                best, alpha = move, score
        return best, alpha

    def _value(self, board: chess.Board, depth: int, ply: int, alpha: int, beta: int) -> int:
        self.nodes += 1
        # The first iteration always finishes, so that there is a move to play.
        if depth + ply > 1 and (
            self.stopped
            or self.nodes > self.limits.get("nodes", _UNLIMITED)
            or time.monotonic() > self.deadline
        ):
            raise _OutOfBudget
        if not any(board.legal_moves):
            return ply - _MATE if board.is_check() else 0
        if depth > 0:
            moves = sorted(board.legal_moves, key=board.is_capture, reverse=True)
        else:
            alpha = max(alpha, _evaluate(board))
            # Only recaptures: enough not to leave the piece that just moved hanging.
            last_target = chess.BB_SQUARES[board.peek().to_square]
            moves = list(board.generate_legal_captures(to_mask=last_target))
        for move in moves:
            if alpha >= beta:
                break
            board.push(move)
            alpha = max(alpha, -self._value(board, depth - 1, ply + 1, -beta, -alpha))
            board.pop()
        return alpha


def _position(line: str, chess960: bool) -> chess.Board:
    head, _, moves = line.partition("moves")
    board = chess.Board(head.partition("fen")[2].strip() or chess.STARTING_FEN, chess960=chess960)
    for move in moves.split():
        board.push_uci(move)
    return board


def main() -> None:
    # Under its own name it teaches no book. The demo, whose book is thrown away, gives another.
    name = " ".join(sys.argv[1:]) or "built-in stand-in"
    board, chess960, search = chess.Board(), False, None
    for raw in sys.stdin.buffer:
        line = raw.decode(errors="replace")
        match line.split():
            case ["uci"]:
                _say(f"id name {name}\nid author the uci-proxy developers")
                _say("option name Ponder type check default false")
                _say("option name UCI_Chess960 type check default false\nuciok")
            case ["isready"]:
                _say("readyok")
            case ["setoption", "name", "UCI_Chess960", "value", value]:
                chess960 = value.lower() == "true"
            case ["position", *_]:
                try:
                    board = _position(line, chess960)
                except ValueError as error:
                    _say(f"info string {error!a}")
            case ["go", *words]:
                search = _Search(board, words)
                search.start()
            case ["ponderhit"] if search:
                search.start_clock()
            case ["stop"] if search:
                search.stop()
            case ["quit"]:
                break
    if search:
        search.stop()


if __name__ == "__main__":
    main()
