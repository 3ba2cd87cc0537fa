"""Workers on a Dask cluster. Files travel to them, so they need no shared disk."""

import contextlib
import logging
import queue
import shutil
import tempfile
import threading
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, Security, Worker, WorkerPlugin

from uci_proxy import __version__
from uci_proxy.errors import UserError
from uci_proxy.workers.interface import Files, MakeRunner, Runner

_CONNECT_SECONDS = 15
_IDLE_SECONDS = 600
_REFRESH_SECONDS = 10
_REFRESH_SHARE = 0.05
_GONE = "the scheduler is gone. Start it again and repeat this command."
_hosted: dict[str, "_Job"] = {}
"""On a worker: the jobs that it serves."""


class _Job(WorkerPlugin):
    """Dask gives a copy to every worker, also to one that joins later."""

    def __init__(self, key: str, make_runner: MakeRunner, packed: dict[str, bytes]) -> None:
        self.key, self.make_runner, self.packed = key, make_runner, packed
        self.version = __version__

    def setup(self, worker: Worker) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=worker.local_directory))
        self._files: dict[str, Path] = {}
        self._idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()
        self._last_used = time.monotonic()
        self._ended = threading.Event()
        for name, data in self.packed.items():
            self.unpack(name, data)
        _hosted[self.key] = self
        threading.Thread(target=self._close_unused, daemon=True).start()

    def unpack(self, name: str, data: bytes) -> None:
        path = self._folder / f"{name}-{time.time_ns()}"
        path.write_bytes(zlib.decompress(data))
        self._files = self._files | {name: path}
        # A task that has just begun may be about to open the one before.
        for outdated in sorted(self._folder.glob(f"{name}-*[0-9]"))[:-2]:
            with contextlib.suppress(OSError):
                outdated.unlink()

    def run(self, task: Any) -> Any:
        if self.version != __version__:
            raise UserError(f"a worker has uci-proxy {__version__}. Install {self.version} there.")
        try:
            runner = self._idle.get_nowait()
        except queue.Empty:
            runner = self.make_runner()
        try:
            return runner.run(task, self._files)
        finally:
            self._last_used = time.monotonic()
            self._idle.put(runner)
            if self._ended.is_set():
                self._close_idle()

    def _close_unused(self) -> None:
        """A coordinator that was killed never tells us to stop."""
        while not self._ended.wait(_IDLE_SECONDS / 10):
            if time.monotonic() - self._last_used > _IDLE_SECONDS:
                self._close_idle()
        self._close_idle()

    def _close_idle(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                self._idle.get_nowait().close()

    def teardown(self, worker: Worker) -> None:
        _hosted.pop(self.key, None)
        self._ended.set()
        shutil.rmtree(self._folder, ignore_errors=True)


class _NewFile(WorkerPlugin):
    def __init__(self, key: str, file: str, data: bytes) -> None:
        self.key, self.file, self.data = key, file, data

    def setup(self, worker: Worker) -> None:
        if job := _hosted.get(self.key):
            job.unpack(self.file, self.data)


def _run(key: str, task: Any) -> Any:
    # A worker that has just joined may get its first task before the job.
    for _ in range(100):
        if job := _hosted.get(key):
            return job.run(task)
        time.sleep(0.1)
    raise UserError("a worker could not load the job. Install the same uci-proxy on every worker.")


def _pack(path: Path) -> bytes:
    return zlib.compress(path.read_bytes(), 1)


@contextlib.contextmanager
def _calling_scheduler() -> Iterator[None]:
    try:
        yield
    except (OSError, CancelledError) as error:
        raise UserError(_GONE) from error


class ClusterWorkers:
    def __init__(
        self, make_runner: MakeRunner, files: Files, address: str, security: Security | None
    ) -> None:
        # Dask logs a lost connection as a page of tracebacks; we say it in one line.
        for logger in ("distributed", "distributed.client", "tornado", "asyncio"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            self._client: Any = Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False, security=security
            )
        except (OSError, ValueError) as error:
            cure = "Start one, with the same cluster key." if security else "Start one."
            raise UserError(f"no Dask scheduler at {address} ({error}). {cure}") from error
        self._key = f"uci-proxy-{uuid.uuid4().hex}"
        self._plugins = {self._key}
        self._running: dict[Any, Any] = {}
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._next_refresh = time.monotonic() + _REFRESH_SECONDS
        packed = {name: _pack(path) for name, path in files.items()}
        try:
            self._client.register_plugin(_Job(self._key, make_runner, packed), name=self._key)
        except Exception as error:
            self.close()
            raise UserError(
                f"the cluster refused the job ({error}). Install uci-proxy on it."
            ) from error

    @property
    def slots(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except Exception as error:
            raise UserError(_GONE) from error

    def submit(self, task: Any) -> None:
        if self._client.status != "running":
            raise UserError(_GONE)
        future = self._client.submit(_run, self._key, task, pure=False)
        self._running[future] = task
        future.add_done_callback(self._done.put)

    def result(self, timeout: float) -> Any | None:
        try:
            future = self._done.get(timeout=timeout)
        except queue.Empty:
            return None
        task = self._running.pop(future)
        if future.cancelled():
            raise UserError(_GONE)
        # A task's own error keeps its cause.
        with contextlib.nullcontext() if future.status == "error" else _calling_scheduler():
            try:
                return future.result(timeout=_CONNECT_SECONDS)
            except (KilledWorker, TimeoutError):
                # Its worker died with the result.
                future.cancel()
        self.submit(task)
        return None

    def refresh(self, name: str, copy: Callable[[Path], None]) -> None:
        started = time.monotonic()
        if started < self._next_refresh:
            return
        with tempfile.TemporaryDirectory() as folder:
            copy(Path(folder, name))
            plugin = _NewFile(self._key, name, _pack(Path(folder, name)))
        self._plugins.add(f"{self._key}-{name}")
        with _calling_scheduler():
            self._client.register_plugin(plugin, name=f"{self._key}-{name}")
        pause = max(_REFRESH_SECONDS, (time.monotonic() - started) / _REFRESH_SHARE)
        self._next_refresh = started + pause

    def close(self) -> None:
        # The scheduler may be the reason why we are closing.
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(list(self._running))
                for name in self._plugins:
                    self._client.unregister_worker_plugin(name)
        self._client.close()
