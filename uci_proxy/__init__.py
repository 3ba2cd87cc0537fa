"""A learning opening book for any UCI chess engine.

Only the names in ``__all__`` are public; the submodules may change in any release.
"""

from typing import TYPE_CHECKING

from uci_proxy.errors import UserError

if TYPE_CHECKING:
    from uci_proxy.api import OpeningBook, SprtResult, open_book, run_sprt

__version__ = "0.1.0"
PROXY_NAME = "uci-proxy"

__all__ = ["OpeningBook", "SprtResult", "UserError", "__version__", "open_book", "run_sprt"]


def __getattr__(name: str) -> object:
    """Loaded on first use, so that a host's handshake does not wait for them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from uci_proxy import api

    return getattr(api, name)
