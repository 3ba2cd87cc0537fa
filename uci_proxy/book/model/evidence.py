"""What is known about a move."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from uci_proxy.book.model.context import ANYONE
from uci_proxy.book.model.trust import ANALYSIS
from uci_proxy.game.result import Tally
from uci_proxy.game.search import Search

NO_GAMES = Tally()


class Mark(IntEnum):
    BAN = -1
    NONE = 0
    PREFER = 1


MARK_NAMES: dict[int, str | None] = {Mark.BAN: "banned", Mark.NONE: None, Mark.PREFER: "preferred"}


class Ending(IntEnum):
    """What a game's half points are."""

    RESULT = 0
    FORFEIT = 1
    STANDING = 2


class Visit(NamedTuple):
    """One game's pass through a position."""

    move: str
    opponent: int = ANYONE
    half_points: int | None = None
    """Ours."""
    ending: int = Ending.RESULT
    exit: float | None = None
    """The score that our engine gave the game on leaving the book."""
    peers: int = ANYONE
    """Stands for the opponents of about this one's strength, at about this time control."""
    edge: float = 0.0
    """The log odds that the two ratings give us."""
    line: int = 0
    """The same for two games with the same moves."""
    budget: int = 0
    """The effort that the limits allowed for this move."""
    is_book_move: bool = False
    is_turning: bool = False
    """The game was lost, at this move or before it."""
    lead: int = 0
    """Our book moves after this one, less the opponent's."""
    search: Search | None = None


class Record(NamedTuple):
    """Some games with one move, faded."""

    surplus: float = 0.0
    """Their points, less those that were to be expected."""
    games: float = 0.0
    exit: float | None = None
    exits: float = 0.0
    """Their mean score on leaving the book, and how many games have one."""
    is_losing: bool = False
    """Lost games turned there, and saved games do not make up for them."""
    lead: float = 0.0
    """The mean in the games that have an exit."""


class MoveStats(NamedTuple):
    """What our own games and searches say, ready for the choice."""

    score: float
    weight: float
    """The backed-up value and the results together."""
    backed_up: float
    evaluation_games: float
    """With none, `backed_up` is only the prior."""
    result_games: float
    draws: float
    exit: float | None
    evaluation: float | None
    """The engine's own view of the move."""
    windfall: float
    """What the mistakes of opponents that we met would add. A stranger may not make them."""
    lead_on_book: float
    lead_on_thinker: float
    """Its `Lead`."""
    sharpness: int
    """How many times over a gap to the position's best searched move counts."""
    is_losing: bool
    kept: Mapping[str, int]
    """The largest search that chose or listed it, by engine."""


class Prepared(NamedTuple):
    """What a move is worth against an opponent whose games or book we have read."""

    gain: float
    lead: float


REPERTOIRE, FALLBACK = "repertoire", "fallback"


class Evidence(NamedTuple):
    imported: Tally = NO_GAMES
    weight: float = 0.0
    """In another book or a repertoire, as a share of the position's heaviest move."""
    mark: int = Mark.NONE
    stats: MoveStats | None = None
    against: Record | None = None
    """Our games against the opponent at hand."""
    prepared: Prepared | None = None
    search: Search | None = None
    """The largest that was imported."""
    layer: str = ""
    """Its kind and its name, if the move comes from one."""

    @property
    def is_imported(self) -> bool:
        return bool(self.imported.games or self.weight or self.mark == Mark.PREFER)

    @property
    def found_by(self) -> str | None:
        kept = self.stats.kept if self.stats else {}
        return "analysis" if ANALYSIS in kept else "play" if kept else None

    @property
    def mark_name(self) -> str | None:
        """A repertoire's moves are preferred too, but that goes without saying."""
        return None if self.layer and self.mark == Mark.PREFER else MARK_NAMES[self.mark]

    @property
    def is_losing(self) -> bool:
        return any(own and own.is_losing for own in (self.stats, self.against))

    @property
    def is_listed(self) -> bool:
        """A book move, rather than one that was only imposed on us or seen in PGN."""
        return self.is_imported or bool(self.found_by)
