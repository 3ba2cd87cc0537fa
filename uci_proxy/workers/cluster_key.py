"""The one secret that a cluster's machines share. Without it, whoever reaches Dask can run code."""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from distributed import Security

from uci_proxy.errors import UserError
from uci_proxy.folders import default_cluster_key


def write_key(path: Path) -> None:
    """A private key with its certificate, which is its own authority."""
    security = Security.temporary()
    path.touch(0o600, exist_ok=False)
    path.write_text(security.tls_client_key + security.tls_client_cert, encoding="ascii")


def security_for(address: str, key: Path | None) -> Security | None:
    """Raises UserError, before anything is sent, for a scheduler that strangers could use."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
    except ValueError as error:
        raise UserError(f"cannot read {address}. Give it as in tls://HOST:8786.") from error
    if parts.scheme != "tls":
        if _is_loopback(parts.hostname or ""):
            return None
        raise UserError(
            f"{address} is not on this machine, so it needs TLS: anyone who reaches it could run"
            " code there. Run 'uci-proxy cluster-key', and start the cluster as that says."
        )
    key = key or default_cluster_key()
    if not key.is_file():
        raise UserError(f"no cluster key {key}. Name the cluster's own with --cluster-key.")
    return Security(tls_ca_file=str(key), tls_client_cert=str(key), require_encryption=True)


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
