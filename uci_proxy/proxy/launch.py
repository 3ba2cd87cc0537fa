"""Start the engine first, and load the rest of the proxy while it starts."""

from uci_proxy.engine.command import engine_command
from uci_proxy.engine.process import EngineProcess
from uci_proxy.errors import UserError
from uci_proxy.proxy.config import Config
from uci_proxy.proxy.options import ENGINE_PATH


def run_proxy(config: Config) -> int:
    """Speak UCI on standard input and output until told to quit. Returns the exit status."""
    engine = start_engine(str(config.options.get(ENGINE_PATH, "")))
    from uci_proxy.proxy.relay import Relay

    return Relay(config, start_engine).run(engine)


def start_engine(command: str) -> EngineProcess | UserError:
    try:
        engine = EngineProcess(engine_command(command))
    except UserError as error:
        return error
    engine.write(b"uci\n")
    return engine
