"""The command by which a host starts this installation, from any folder."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from uci_proxy import PROXY_NAME
from uci_proxy.folders import PACKAGE


def installed_program() -> str | None:
    """Not one from PATH, which may belong to another installation."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    found = (shutil.which(PROXY_NAME, path=sysconfig.get_path("scripts", own)) for own in schemes)
    return next(filter(None, found), None)


def own_command() -> list[str]:
    if program := installed_program():
        return [program]
    script = PACKAGE.parent / "run_proxy.py"
    return [sys.executable, *([str(script)] if script.exists() else ["-m", "uci_proxy"])]


def absolute_engine(words: list[str]) -> list[str]:
    """An engine's arguments may name files, such as a script, from the current folder."""
    return [str(Path(word).absolute()) if os.path.isfile(word) else word for word in words]  # noqa: PTH113 - never raises
