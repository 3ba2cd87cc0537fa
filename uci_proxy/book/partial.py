"""A place to write a file, so that its real name never holds half of it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from uci_proxy.errors import UserError


@contextlib.contextmanager
def partial_file(out: Path) -> Iterator[Path]:
    """The caller renames it to `out` when it is whole; otherwise it is removed."""
    if not out.parent.is_dir():
        raise UserError(f"the folder of {out} does not exist. Create it or correct the path.")
    partial = out.with_name(f"{out.name}.{os.getpid()}.partial")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)
