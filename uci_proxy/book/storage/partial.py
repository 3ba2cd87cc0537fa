"""A place to write a file, so that its real name never holds half of it."""

import contextlib
import glob
import os
import re
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from uci_proxy.errors import UserError
from uci_proxy.folders import data_folder, migrated_copies

_DAY = 86_400
_NAME = re.compile(r"\.(\d+)\.partial(?:-journal|-wal|-shm)?")


@contextlib.contextmanager
def partial_file(out: Path, like: Path | None = None) -> Iterator[Path]:
    """The caller renames it to `out` when it is whole; otherwise it is removed.

    It starts empty, and no more accounts may read it than may read `like`.
    """
    if not out.parent.is_dir():
        raise UserError(f"the folder of {out} does not exist. Create it or correct the path.")
    partial = out.with_name(f"{out.name}.{os.getpid()}.partial")
    note = _notes() / f"{os.getpid()}.{os.urandom(4).hex()}"
    # The note lets any later command find the file, should we be killed.
    with contextlib.suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(os.fsencode(out.absolute()))
    try:
        partial.unlink(missing_ok=True)
        partial.touch(file_mode(like))
        yield partial
    finally:
        partial.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            note.unlink()
            note.parent.rmdir()


def file_mode(like: Path | None) -> int:
    """Its permissions, for a copy that its owner can write to."""
    with contextlib.suppress(OSError):
        if like:
            return stat.S_IMODE(like.stat().st_mode) & 0o666 | 0o600
    return 0o666


def _notes() -> Path:
    return data_folder() / "partial"


def remove_leftovers(out: Path) -> None:
    """The partial files of `out` whose writers are dead."""
    with contextlib.suppress(OSError, ValueError):
        for path in out.parent.glob(f"{glob.escape(out.name)}.*.partial*"):
            if (found := _NAME.fullmatch(path.name, len(out.name))) and _is_dead(found[1]):
                path.unlink()


def remove_all_leftovers() -> None:
    for copy in migrated_copies().glob("*"):
        with contextlib.suppress(OSError):
            if copy.stat().st_mtime < time.time() - _DAY:
                copy.unlink()
    for note in _notes().glob("*.*"):
        with contextlib.suppress(OSError, ValueError):
            if _is_dead(note.stem):
                remove_leftovers(Path(os.fsdecode(note.read_bytes())))
                note.unlink()


def _is_dead(pid: str) -> bool:
    import psutil

    try:
        return bool(psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE)
    except (psutil.NoSuchProcess, OverflowError):
        return True
    except psutil.Error:
        return False
