"""An engine as the user has set it up. Plain data, so that it can travel to workers."""

from dataclasses import dataclass, field, replace

from uci_proxy.uci.options import WEAKENING

START_SECONDS = 40.0
"""Longer than hosts wait: Cute Chess, the most patient, gives 35."""
READY_SECONDS = 120.0
"""A large hash table or network can take a minute to load."""


@dataclass(frozen=True)
class Engine:
    command: str = ""
    """As the user wrote it; each worker finds the program on its own machine."""
    options: dict[str, str] = field(default_factory=dict)
    configured: dict[str, str] = field(default_factory=dict)
    """Options from the config file. As in the proxy, those that it does not take are left out."""
    folder: str = ""
    start_timeout: float = START_SECONDS
    ready_timeout: float = READY_SECONDS

    @property
    def all_options(self) -> dict[str, str]:
        return self.configured | self.options

    def at_full_strength(self) -> "Engine":
        options, configured = (
            {name: value for name, value in own.items() if name.lower() not in WEAKENING}
            for own in (self.options, self.configured)
        )
        return replace(self, options=options, configured=configured)
