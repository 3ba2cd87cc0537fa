"""Have an engine value a position's moves at every depth."""

from collections.abc import Iterable, Mapping
from operator import itemgetter

import chess

from uci_proxy.analysis.analyst import Analyst
from uci_proxy.errors import UserError
from uci_proxy.game.depth_table import DepthTable, ranked
from uci_proxy.game.keys import legal_move, move_key
from uci_proxy.game.line import Line
from uci_proxy.game.search import encode_score, mate_in
from uci_proxy.uci.lines import Evaluation, parse_evaluation, parse_variation

_SEQUEL_PLIES = 6
_ERRATIC_DEPTHS = 6
_LEAD_CP = 20
_TEMPTING_RANKS = 2
"""In a narrow table, a move that was ever ranked this high is followed to the last depth."""

Readings = dict[int, Evaluation]
"""By depth."""


def depth_table(analyst: Analyst, line: Line, depth: int, width: int | None = None) -> DepthTable:
    """Of every legal move; or of the `width` best, and the others that tempt on the way."""
    board = line.board()
    legal = {move_key(board, move): move for move in board.legal_moves}
    wanted = min(width or len(legal), len(legal))
    lines = min(wanted, analyst.most_lines)
    leaders = _leaders(analyst, line, min(depth // 2, _ERRATIC_DEPTHS)) if width else {}
    analyst.forget()
    infos = analyst.search_to(line, depth, lines).infos if lines > 1 else []
    readings, sequels = _read(board, infos, depth)
    columns = _columns(readings)
    if columns and lines == wanted:
        listed = set(columns[max(columns)])
        deeper = {at: column for at, column in columns.items() if at not in leaders}
        tempting = _tempting(deeper) | {move for move, _ in leaders.values()}
        alone = (tempting if width else set(legal)) - listed
    else:
        listed = {move for move, own in readings.items() if len(own) == len(columns)}
        alone = legal.keys() - listed
    scores = {move: _filled(readings[move], depth) for move in sorted(listed)}
    for move in sorted(alone):
        own, sequels[move] = _searched_alone(analyst, line.then(legal[move].uci()), depth)
        scores[move] = _filled(own, depth)
    for at, column in columns.items() if lines < len(legal) else ():
        for move, cps in scores.items():
            # What a list leaves out is no better than its end.
            cps[at - 1] = column.get(move, min(cps[at - 1], *column.values()))
    for at, (leader, cp) in leaders.items():
        for move, cps in scores.items():
            cps[at - 1] = cp if move == leader else min(cps[at - 1], cp - _LEAD_CP)
    return DepthTable(line, analyst.name, ranked(scores), {m: sequels[m] for m in scores})


def _leaders(analyst: Analyst, line: Line, depth: int) -> dict[int, tuple[str, int]]:
    """What a plain search would play at each depth, and its score.

    At low depths Stockfish's further variations stray by pawns, to moves that it never plays.
    """
    if not depth:
        return {}
    analyst.forget()
    readings, _ = _read(line.board(), analyst.search_to(line, depth, 1).infos, depth)
    return {at: max(column.items(), key=itemgetter(1)) for at, column in _columns(readings).items()}


def _score(evaluation: Evaluation) -> int:
    return encode_score(evaluation.cp, evaluation.mate) or 0


def _read(
    board: chess.Board, infos: Iterable[str], depth: int
) -> tuple[dict[str, Readings], dict[str, tuple[str, ...]]]:
    readings: dict[str, Readings] = {}
    sequels = {}
    for variation in filter(None, map(parse_variation, infos)):
        move = legal_move(board, variation.move)
        if move and variation.evaluation.depth:
            key = move_key(board, move)
            if _note(readings.setdefault(key, {}), variation.evaluation, depth):
                sequels[key] = variation.sequel[:_SEQUEL_PLIES]
    return readings, sequels


def _note(readings: Readings, evaluation: Evaluation, deepest: int) -> bool:
    """A bound stands only until its depth has an exact score."""
    depth = min(evaluation.depth or 1, deepest)
    if is_taken := not evaluation.bound or depth not in readings or readings[depth].bound:
        readings[depth] = evaluation
    return is_taken


def _filled(readings: Readings, depth: int) -> list[int]:
    """A skipped depth takes the value before it, or else the first one."""
    latest, values = readings[min(readings)], []
    for at in range(1, depth + 1):
        latest = readings.get(at, latest)
        values.append(_score(latest))
    return values


def _columns(readings: Mapping[str, Readings]) -> dict[int, dict[str, int]]:
    columns: dict[int, dict[str, int]] = {}
    for move, own in readings.items():
        for depth, evaluation in own.items():
            columns.setdefault(depth, {})[move] = _score(evaluation)
    return columns


def _tempting(columns: Mapping[int, Mapping[str, int]]) -> set[str]:
    rankings = (sorted(column, key=column.__getitem__) for column in columns.values())
    return {move for ranking in rankings for move in ranking[-_TEMPTING_RANKS:]}


def _searched_alone(analyst: Analyst, after: Line, depth: int) -> tuple[Readings, tuple[str, ...]]:
    """From the position after the move, since not every engine obeys `searchmoves`."""
    board = after.board()
    if not any(board.legal_moves) or board.is_insufficient_material():
        return {1: Evaluation(mate=1) if board.is_checkmate() else Evaluation(0)}, ()
    reply = analyst.search_to(after, max(1, depth - 1), 1)
    readings: Readings = {}
    for theirs in filter(None, map(parse_evaluation, reply.infos)):
        score = _score(theirs)
        mate = mate_in(score)
        ours = Evaluation(-score, None if mate is None else (score < 0) - mate, None, theirs.bound)
        _note(readings, ours._replace(depth=(theirs.depth or depth) + 1), depth)
    if not readings:
        raise UserError(
            f"{analyst.name} gave no score in {board.fen()}. Analyse with another engine."
        )
    last = next(filter(None, map(parse_variation, reversed(reply.infos))), None)
    return readings, ((last.move, *last.sequel) if last else (reply.move,))[:_SEQUEL_PLIES]
