"""What to enter in each host, for one set-up."""

import json
import subprocess
import sys
from pathlib import Path

from uci_proxy.engine.command import shell_line
from uci_proxy.hosts.checkup import SetUp
from uci_proxy.hosts.program import own_command
from uci_proxy.proxy.options import BOOK_FILE, ENGINE_PATH, RESULTS_PGN

_NAME = "Learner"
_CANNOT = (
    "This host cannot pass on the quotes in these arguments. Rename the file, or run"
    " 'uci-proxy launcher' and register that."
)


def _in_one(words: list[str]) -> str | None:
    """For hosts that split a line of arguments themselves. None if no quotes can hold a word."""
    if sys.platform == "win32":
        return subprocess.list2cmdline(words)
    quoted = []
    for word in words:
        quote = "'" if '"' in word else '"' if set(word) & set(" '") else ""
        if quote and (quote in word or word.endswith("\\")):
            return None
        quoted.append(quote + word + quote)
    return " ".join(quoted)


def registrations(setup: SetUp) -> dict[str, str]:
    program, *arguments = setup.command
    results, line = setup.results or str(Path("games.pgn").absolute()), _in_one(arguments)
    cute = [f"name={_NAME}", f"cmd={program}", *(f"arg={word}" for word in arguments)]
    fast = [f"name={_NAME}", f"cmd={program}", *[f"args={line}"] * bool(arguments)]
    # They name their PGN file on their command line, where the proxy finds it.
    option = [f"option.{RESULTS_PGN.name}={results}"] * bool(setup.results)
    fastchess = shell_line(["-engine", *fast, *option, "-pgnout", f"file={results}"])
    return {
        "Cute Chess": _cute_chess(setup, results),
        "cutechess-cli": shell_line(["-engine", *cute, "proto=uci", *option, "-pgnout", results]),
        "Arena": _CANNOT if line is None else _arena(program, line, results),
        "fastchess": _CANNOT if line is None else fastchess,
        "lichess-bot": _lichess_bot(setup, Path(results)),
    }


def _cute_chess(setup: SetUp, results: str) -> str:
    """Its dialog has no place for arguments."""
    options = {ENGINE_PATH.name: setup.flags.get("engine"), BOOK_FILE.name: setup.flags.get("book")}
    options[RESULTS_PGN.name] = results
    if "config" in setup.flags or own_command()[1:]:
        return "Its dialog takes no arguments. Run 'uci-proxy launcher', and register that."
    return "\n".join(
        [
            f"Tools > Settings > Engines > +, with the command {setup.command[0]}",
            *(f"  Advanced, {name}: {value}" for name, value in options.items() if value),
            "Give the tournament that PGN file as its output.",
        ]
    )


def _arena(program: str, arguments: str, results: str) -> str:
    parameters = f"  Manage > Details, Command Line Parameters: {arguments}"
    return "\n".join(
        [
            f"Engines > Install New Engine: {program}, of the type UCI",
            *[parameters] * bool(arguments),
            f"  Manage > UCI, {RESULTS_PGN.name}: {results}",
            "That must be the tournament's PGN file.",
        ]
    )


def _lichess_bot(setup: SetUp, results: Path) -> str:
    """For config.yml. A JSON string is a YAML string too."""
    own = own_command()
    program, is_script = Path(own[-1]), len(own) > 1
    # It writes a file for each game, so it needs a folder of its own.
    folder = results.with_suffix("") if results.suffix.lower() == ".pgn" else results
    engine: dict[str, object] = {"dir": str(program.parent), "name": program.name}
    engine |= {"interpreter": own[0]} if is_script else {}
    engine |= {"protocol": "uci", "engine_options": setup.flags}
    engine |= {"uci_options": {RESULTS_PGN.name: str(folder)}}
    lines = [f"  {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in engine.items()]
    return "\n".join(
        ["engine:", *lines, f"pgn_directory: {json.dumps(str(folder), ensure_ascii=False)}"]
    )
