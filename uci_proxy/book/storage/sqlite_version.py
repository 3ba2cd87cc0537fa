"""What we need of the SQLite that Python brings."""

import sqlite3

from uci_proxy.errors import UserError

_NEEDED = (3, 35)


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _NEEDED:
        raise UserError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and books need 3.35. "
            "Install a newer Python, as from python.org or conda-forge."
        )


def has_wal_reset_bug() -> bool:
    """A checkpoint that runs beside a commit can lose it. Mended in 3.51.3, 3.50.7 and 3.44.6."""
    version = sqlite3.sqlite_version_info
    return version < {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(version[:2], (3, 51, 3))
