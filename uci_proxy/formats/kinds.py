"""Tell other programs' books by their names, and check them without reading all of them."""

import itertools
from pathlib import Path

from uci_proxy.book.storage.polyglot_file import ENTRY
from uci_proxy.book.storage.store import is_sqlite
from uci_proxy.errors import UserError

_SAMPLE = 4096
_MOST_DISORDER = 0.1
"""Of a Polyglot file's entries. Real books have a few out of order, and other files half."""


def is_polyglot(path: Path) -> bool:
    return path.suffix.lower() == ".bin"


def is_abk(path: Path) -> bool:
    return path.suffix.lower() == ".abk"


def is_other_book(path: Path) -> bool:
    """One that can be read in place of ours."""
    return (is_polyglot(path) or is_abk(path)) and not is_sqlite(path)


def is_plausible(entries: int, out_of_order: int) -> bool:
    return out_of_order <= max(2, _MOST_DISORDER * entries)


def not_polyglot(path: Path) -> UserError:
    return UserError(f"{path} is not a Polyglot book with playable moves. Check the file.")


def check_polyglot(path: Path) -> None:
    """By its size and its beginning. Some books end in a newline."""
    size = path.stat().st_size
    whole = size - size % ENTRY.size
    with path.open("rb") as file:
        head = file.read(min(whole, _SAMPLE * ENTRY.size))
        file.seek(whole)
        rest = file.read()
    if not whole or rest not in (b"", b"\n", b"\r\n"):
        raise UserError(
            f"{path} is not a whole Polyglot book: it has {size} bytes. Fetch it again."
        )
    entries = [own for own in ENTRY.iter_unpack(head) if all(own[:3])]
    falls = sum(later[0] < own[0] for own, later in itertools.pairwise(entries))
    is_text = b"".join(ENTRY.pack(*own) for own in entries[:64]).isascii()
    if is_text or not is_plausible(len(entries), falls) or any(own[1] >> 12 > 4 for own in entries):
        raise not_polyglot(path)
