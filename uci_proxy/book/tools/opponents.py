"""Find an opponent by a name that a user types."""

from uci_proxy.book.model.context import name_id
from uci_proxy.book.storage.book_error import BookError
from uci_proxy.book.storage.profiles import all_profiles
from uci_proxy.book.storage.store import Book

_NAMES_SHOWN = 8


def known_opponents(book: Book) -> list[tuple[int, str]]:
    """Each one's id and a name to show, the most played first."""
    pairs = book.db.execute(
        "SELECT opponent, pgn_opponent FROM games GROUP BY 1, 2 ORDER BY count(*) DESC"
    ).fetchall()
    known = [(name_id(told or written), written or told) for told, written in pairs]
    return known + [(name_id(profile.name), profile.name) for profile in all_profiles(book)]


def opponent_named(book: Book, name: str) -> int:
    """Either of its names will do: the one from UCI_Opponent, or the one in the host's PGN."""
    known = known_opponents(book)
    for opponent, _ in known:
        if opponent == name_id(name):
            return opponent
    # 'train' calls an opponent by the argument that named it.
    for wanted in (name, f"Opponent ({name})"):
        for opponent, shown in known:
            if name_id(shown) == name_id(wanted):
                return opponent
    names = list(dict.fromkeys(shown for _, shown in known if shown))[:_NAMES_SHOWN]
    cure = f"It has met: {', '.join(names)}." if names else "Leave out --opponent."
    raise BookError(book.path, f"no game against '{name}'. {cure}")
