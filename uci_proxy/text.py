"""Bytes from files and hosts, as text."""

from functools import lru_cache

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def encoding_of(raw: bytes) -> str:
    """UTF-8, UTF-16 or the Western code page: what editors and hosts write."""
    from charset_normalizer import from_bytes

    fitting = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=10)
    # Its own ranking guesses by language, which a single word does not have.
    return min((found.encoding for found in fitting), key=_ENCODINGS.index, default="utf_8")


@lru_cache(maxsize=4096)
def decode(raw: bytes) -> str:
    # Plain ASCII spares the proxy's start the library's import.
    encoding = "ascii" if raw.isascii() else encoding_of(raw)
    return raw.decode(encoding, "replace").removeprefix("\ufeff")
