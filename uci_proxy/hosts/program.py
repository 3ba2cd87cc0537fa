"""The command by which a host starts this installation, from any folder."""

import os
import shutil
import sys
import sysconfig

from uci_proxy import PROXY_NAME
from uci_proxy.engine.command import engine_command, join_command
from uci_proxy.folders import PACKAGE, launcher_config


def installed_program() -> str | None:
    """Not one from PATH, which may belong to another installation."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    found = (shutil.which(PROXY_NAME, path=sysconfig.get_path("scripts", own)) for own in schemes)
    return next(filter(None, found), None)


def own_command() -> list[str]:
    if config := launcher_config():
        return [str(config.with_suffix(".exe" if sys.platform == "win32" else ""))]
    if program := installed_program():
        return [program]
    script = PACKAGE.parent / "run_proxy.py"
    return [sys.executable, *([str(script)] if script.exists() else ["-m", "uci_proxy"])]


def engine_from_anywhere(text: str) -> str:
    """With full paths, also for arguments that name files, such as a script."""
    program, *arguments = engine_command(text)
    files = [os.path.abspath(word) if os.path.isfile(word) else word for word in arguments]  # noqa: PTH100, PTH113 - these never raise
    return join_command([program, *files]) if files else program
