"""Let a book learn from matches, and admit what it learned only if that proves better."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import chess

from uci_proxy.book.learn.current import open_for_learning, read_current
from uci_proxy.book.learn.reconcile import record_game
from uci_proxy.book.learn.update import Update, updating
from uci_proxy.book.storage.book_error import BookError
from uci_proxy.book.storage.games import games_named, has_twin
from uci_proxy.book.storage.snapshot import beside, copy_book, keep_before, snapshot
from uci_proxy.book.storage.store import Book
from uci_proxy.game.record import GameRecord
from uci_proxy.game.search import Analysis
from uci_proxy.match.compare import Comparison, describe
from uci_proxy.match.coordinator import Coordinator, Logistics
from uci_proxy.match.frozen import frozen
from uci_proxy.match.history import History
from uci_proxy.match.journal import MatchJournal
from uci_proxy.match.lineup import LEARNER
from uci_proxy.match.pgn_log import EVENT
from uci_proxy.match.rehearsal import rehearse
from uci_proxy.match.scoreboard import Scoreboard
from uci_proxy.match.setup import Setup
from uci_proxy.match.worker import Game
from uci_proxy.stats.sprt import Finding
from uci_proxy.workers.interface import Files

Gate = Callable[[Path, Path], Comparison]
"""Compares the trained book with the old one."""


@dataclass
class Training:
    scoreboard: Scoreboard
    history: History = field(default_factory=History)
    learned_games: int = 0
    analyses: list[Analysis] = field(default_factory=list)
    playing_seconds: float = 0.0
    analysis_seconds: float = 0.0
    interrupted: bool = False
    gate: Comparison | None = None
    old_book: Path | None = None
    """Where the book as it was is kept, once the trained one has replaced it."""
    rejected_book: Path | None = None


def train(
    path: Path,
    setup: Setup,
    other_books: Files,
    games: int,
    logistics: Logistics,
    progress: Callable[[Training], None] = lambda _: None,
    gate: Gate | None = None,
) -> Training:
    """Ctrl-C returns early, and the same call resumes."""
    with frozen(other_books) as (copies, digests):
        match = describe(setup, digests, logistics.suite)
        match["learner"] = [str(path.resolve()), gate is not None]
        rehearse(setup, not logistics.pool.scheduler, logistics.say)
        with MatchJournal(logistics.journal, match, logistics.seed) as journal:
            if logistics.fresh:
                journal.start_over()
            target = beside(path, f"trained-{journal.id[:8]}") if gate else path
            if not target.exists():
                with Book.read(path) as book:
                    snapshot(book, target)
            with open_for_learning(target) as book, _as_workers_read(logistics, book) as learner:
                files, forget = {**copies, LEARNER: learner}, partial(_forget, book, journal.id)
                coordinator = Coordinator(setup, files, journal, logistics, forget)
                training = Training(coordinator.scoreboard)
                _learn(book, setup, coordinator, journal.id, games, training, progress)
            if gate and not training.interrupted:
                _pass_gate(path, target, journal.id, gate, training)
            # An undecided gate goes on under a higher --max-games, with this same training.
            over = not training.interrupted and (not training.gate or training.gate.is_over)
            journal.close(delete=journal.is_automatic and over)
    return training


@contextlib.contextmanager
def _as_workers_read(logistics: Logistics, book: Book) -> Iterator[Path]:
    """Local workers read the learning book itself; a cluster is sent a whole copy."""
    with frozen({LEARNER: book.path} if logistics.pool.scheduler else {}) as (copies, _):
        yield copies.get(LEARNER, book.path)


def _forget(book: Book, match_id: str, first_round: int) -> None:
    records = games_named(book, f"{match_id}-")
    rounds = [int(record.uid.split("-")[1].partition(".")[0]) for record in records]
    if void := [own for own, at in zip(records, rounds, strict=True) if at >= first_round]:
        with updating(book) as update:
            for record in void:
                update.remove_game(record.uid)


def _learn(
    book: Book,
    setup: Setup,
    coordinator: Coordinator,
    match_id: str,
    games: int,
    training: Training,
    progress: Callable[[Training], None],
) -> None:
    try:
        with contextlib.closing(coordinator.rounds(-(-games // 2))) as rounds:
            for finished in rounds:
                with updating(book) as update:
                    for index, game in enumerate(finished.games):
                        uid = f"{match_id}-{finished.number}.{index}"
                        training.learned_games += _store(update, setup, game, uid)
                        _store_analyses(update, game, training)
                training.history.add(finished)
                if coordinator.workers:
                    coordinator.workers.refresh(LEARNER, partial(copy_book, book))
                progress(training)
    except KeyboardInterrupt:
        training.interrupted = True
    except BookError:
        # A worker only knows that the file is missing.
        book.check_in_place()
        raise


def _store_analyses(update: Update, game: Game, training: Training) -> None:
    for analysis in game.analyses:
        update.add_analysis(analysis)
    training.analyses += game.analyses
    training.playing_seconds += game.seconds[0]
    training.analysis_seconds += game.seconds[1]


def _store(update: Update, setup: Setup, game: Game, uid: str) -> bool:
    """A game that the book has seen teaches nothing new. The uid makes a resumed one count once."""
    records = [
        _record(setup, game, color, uid)
        for color, side in zip(chess.COLORS, (game.white, game.black), strict=True)
        if setup.sides[side].book == LEARNER and game.played.line.moves
    ]
    new = [record for record in records if not has_twin(update.book, record)]
    for record in new:
        record_game(update, record)
    return any(not record.weakened for record in new)


def _record(setup: Setup, game: Game, color: chess.Color, uid: str) -> GameRecord:
    line, notes, verdict, *_ = game.played
    own = int(color == chess.BLACK)
    theirs = setup.sides[(game.black, game.white)[own]]
    return GameRecord(
        uid=f"{uid}-{chess.COLOR_NAMES[color]}",
        color=color,
        line=line,
        verdict=verdict,
        started=time.time(),
        notes={ply: notes[ply] for ply in game.played.plies_of(color)},
        last_asked=len(line.moves) - (line.turn_at(len(line.moves)) != color),
        weakened=game.weakened[own],
        imposed_plies=game.played.imposed,
        time_control=str(setup.limits.clock or ""),
        event=EVENT,
        engine=game.engines[own],
        opponent=theirs.known_as(game.engines[1 - own]),
        pgn_opponent=theirs.name,
        player=setup.sides[(game.white, game.black)[own]].name,
    )


def _pass_gate(path: Path, trained: Path, match_id: str, gate: Gate, training: Training) -> None:
    training.gate = gate(trained, path)
    if training.gate.interrupted:
        training.interrupted = True
    elif training.gate.standings.finding is not Finding.A_BETTER:
        training.rejected_book = trained
    else:
        # Only what the training made moves over, since the book may have changed meanwhile.
        with Book.write(path) as book, read_current(trained) as source:
            training.old_book = keep_before(book)
            with updating(book) as update:
                for record in games_named(source, match_id):
                    record_game(update, record)
                for analysis in training.analyses:
                    update.add_analysis(analysis)
        trained.unlink()
