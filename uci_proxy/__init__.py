"""A learning opening book for any UCI chess engine.

Only the names in ``__all__`` are public; the submodules may change in any release.
"""

__version__ = "0.1.0"
PROXY_NAME = "uci-proxy"

__all__ = ["__version__"]
