"""The moves that a search vouches for, besides the one that it chose."""

from collections.abc import Iterator

import chess

from uci_proxy.book.model.context import engine_family
from uci_proxy.book.model.params import ModelParams
from uci_proxy.book.model.trust import sequel_effort
from uci_proxy.game.keys import legal_move, move_key, position_key
from uci_proxy.game.line import Line
from uci_proxy.game.record import GameRecord
from uci_proxy.game.search import Analysis, Search
from uci_proxy.stats.curve import expected_score


def foreseen(board: chess.Board, search: Search) -> tuple[chess.Board, Search] | None:
    """The answer that it has ready for the reply that it expects, as a smaller search."""
    (best, score), *_ = search.scores.items()
    if len(sequel := search.sequel.split()) != 2 or search.depth <= 2:
        return None
    board = board.copy()
    for text in (best, sequel[0]):
        if not (move := legal_move(board, text)):
            return None
        board.push(move)
    if not (move := legal_move(board, sequel[1])):
        return None
    effort, asked = (sequel_effort(search, own) for own in (search.effort, search.asked))
    scores = {move_key(board, move): score}
    return board, Search(search.engine, effort, search.depth - 2, scores, None, asked)


def foreseen_analysis(analysis: Analysis) -> Analysis | None:
    found = foreseen(analysis.line.board(), analysis.search)
    return Analysis(Line.of(found[0]), found[1]) if found else None


def side_searches(
    record: GameRecord, plies: list[int], params: ModelParams
) -> Iterator[tuple[int, int, Search]]:
    """From our searches at those plies, each with its own ply and position."""
    if not plies:
        return
    board, family = record.line.board(0), engine_family(record.engine)
    for ply, text in enumerate(record.line.moves[: max(plies) + 1]):
        move = chess.Move.from_uci(text)
        if ply + 1 in plies and (search := _their_move(record, ply, move_key(board, move), params)):
            yield ply, position_key(board), search
        search = record.notes[ply].search(family, text) if ply in plies else None
        if search and search.asked and (found := foreseen(board, search)):
            yield ply + 2, position_key(found[0]), found[1]
        board.push(move)


def _their_move(record: GameRecord, ply: int, move: str, params: ModelParams) -> Search | None:
    """We may play it ourselves if it did as well as our engine feared, and they did not lose."""
    tally = record.verdict.outcome.tally(record.color)
    before, after = record.notes.get(ply - 1), record.notes[ply + 1]
    search = after.search(engine_family(record.engine), move)
    if not search or not search.asked or ply < record.imposed_plies or record.verdict.forfeit:
        return None
    if before and before.score is not None:
        feared, found = (
            expected_score(cp, params.slope) for cp in (before.score, after.score or 0)
        )
        is_strong = found <= feared and tally.draws + tally.losses
    else:
        is_strong = tally.losses
    return search._replace(scores={move: -search.scores[move]}) if is_strong else None
