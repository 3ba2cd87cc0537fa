"""An engine that is started when it is needed, and again after it has failed."""

from collections.abc import Callable
from typing import TypeVar

from uci_proxy.engine.client import EngineClient, EngineFailure

Found = TypeVar("Found")


class RestartingEngine:
    def __init__(self, start: Callable[[], EngineClient]) -> None:
        self._start = start
        self._client: EngineClient | None = None

    @property
    def client(self) -> EngineClient:
        """One that will not start at all is a broken set-up, and raises."""
        self._client = self._client or self._start()
        return self._client

    def with_retry(self, task: Callable[[], Found]) -> Found:
        """One crash must not end a night's work, so a fresh engine gets one more try."""
        try:
            return task()
        except EngineFailure as failure:
            self.close()
            if failure.timed_out:
                # Another try would take as long.
                raise
        return task()

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()
