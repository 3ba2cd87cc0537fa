"""Append a match's games to a PGN file, each once however often the match is resumed."""

from datetime import date
from pathlib import Path

from uci_proxy.formats.pgn_write import note_comment, pgn_text
from uci_proxy.formats.targets import check_text_target
from uci_proxy.game.line import Line
from uci_proxy.match.game import Fault
from uci_proxy.match.setup import Setup
from uci_proxy.match.table import Game, Round

_TERMINATIONS = {Fault.CRASH: "abandoned", Fault.HANG: "stalled connection"}


class PgnLog:
    def __init__(self, path: Path, setup: Setup, match_id: str) -> None:
        check_text_target(path)
        self._path, self._setup, self._id = path, setup, match_id
        mark = f'[MatchId "{match_id}"]'.encode()
        with path.open("a+b") as file:
            file.seek(0)
            self._already_written = sum(line.startswith(mark) for line in file)

    def add(self, finished: Round) -> None:
        skipped = min(self._already_written, len(finished.games))
        self._already_written -= skipped
        numbered = list(enumerate(finished.games, 1))[skipped:]
        text = "".join(self._text(game, f"{finished.number + 1}.{n}") for n, game in numbered)
        with self._path.open("ab", buffering=0) as file:
            file.write(text.encode(errors="replace"))

    def _text(self, game: Game, round_name: str) -> str:
        moves, notes, verdict, _ = game.played
        reason = verdict.reason
        termination = "adjudication" if reason.startswith("adjudication") else "normal"
        if verdict.forfeit:
            termination = _TERMINATIONS.get(Fault(reason), reason)
        tags = {
            "Event": "uci-proxy match",
            "Site": "?",
            "Date": f"{date.today():%Y.%m.%d}",
            "Round": round_name,
            "White": self._setup.sides[game.white].name,
            "Black": self._setup.sides[game.black].name,
            "Result": verdict.result,
            "EngineWhiteName": game.engines[0],
            "EngineBlackName": game.engines[1],
            "MatchId": self._id,
            "PlyCount": str(len(moves)),
            "Termination": termination,
            "TimeControl": str(self._setup.limits.clock or "-"),
        }
        comments = [note_comment(note) for note in notes]
        if comments:
            comments[-1] = ", ".join(filter(None, [comments[-1], reason]))
        return pgn_text(tags, Line(None, moves), comments)
