"""What a pool offers, and what it needs of the work."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

Files = Mapping[str, Path]


class Runner(Protocol):
    """Lives on a worker, and keeps its engines from one task to the next."""

    def run(self, task: Any, files: Files) -> Any: ...

    def close(self) -> None: ...


MakeRunner = Callable[[], Runner]
"""Must survive pickling, as must tasks and results."""


class Workers(Protocol):
    """Each submitted task gives exactly one result, even if its worker dies."""

    @property
    def slots(self) -> int:
        """How many tasks can run at once, right now."""

    def submit(self, task: Any) -> None: ...

    def result(self, timeout: float) -> Any | None:
        """The next result, if one comes in time. Raises what its task raised."""

    def refresh(self, name: str, copy: Callable[[Path], None]) -> None:
        """A file has changed. Workers that cannot see it get, now and then, what `copy` writes."""

    def close(self) -> None:
        """Abandon whatever is still running."""
