"""Choose where tasks run."""

import os
from pathlib import Path
from typing import NamedTuple

from uci_proxy.errors import UserError
from uci_proxy.workers.interface import Files, MakeRunner, Workers
from uci_proxy.workers.local import LocalWorkers

_WINDOWS_POOL_LIMIT = 61


class Pool(NamedTuple):
    concurrency: int = os.cpu_count() or 1
    scheduler: str = ""
    """A Dask address; the cluster's own size then sets the concurrency."""
    cluster_key: Path | None = None

    def open(self, make_runner: MakeRunner, files: Files) -> Workers:
        if not self.scheduler:
            limit = _WINDOWS_POOL_LIMIT if os.name == "nt" else self.concurrency
            return LocalWorkers(make_runner, files, min(self.concurrency, limit))
        try:
            from uci_proxy.workers.cluster import ClusterWorkers
            from uci_proxy.workers.cluster_key import security_for
        except ImportError as error:
            raise UserError('--scheduler needs Dask. Run: pip install ".[dask]"') from error
        security = security_for(self.scheduler, self.cluster_key)
        return ClusterWorkers(make_runner, files, self.scheduler, security)
