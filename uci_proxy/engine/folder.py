"""The folder that an engine works in. Some find their files only from their own."""

import os
import re
from pathlib import Path

from uci_proxy.errors import UserError
from uci_proxy.folders import typed_path

_INTERPRETER = re.compile(r"(?:python|pypy|py|javaw?|node|wine|mono|dotnet|(?:ba)?sh|perl)[\d.]*")


def placed(command: list[str], folder: str) -> tuple[list[str], Path]:
    """The command, with its files still found, and `folder` or else the program's, as in GUIs."""
    program, *arguments = command
    if folder:
        place = typed_path(folder)
        if not place.is_dir():
            raise UserError(f"the engine's folder {place} does not exist. Correct EngineFolder.")
    else:
        is_interpreter = _INTERPRETER.fullmatch(Path(program).stem.lower())
        scripts = filter(os.path.isfile, arguments if is_interpreter else ())
        place = Path(next(scripts, program)).absolute().parent
    return [program, *(anchored(word, place) for word in arguments)], place


def anchored(text: str, place: Path) -> str:
    """A path that exists only from our own folder, such as ./syzygy, becomes a full one."""
    exists = os.path.exists
    return os.pathsep.join(
        str(Path(part).absolute()) if exists(part) and not exists(place / part) else part
        for part in text.split(os.pathsep)
    )
