"""Which book learns, and which layers lie around it, for the value of BookFile."""

from pathlib import Path

from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.pending import unique_name
from uci_proxy.folders import data_folder, default_book, typed_path
from uci_proxy.formats.kinds import is_other_book


def other_book(name: str) -> Path | None:
    """Another program's book cannot learn, so it becomes the fallback of one that does."""
    return path if name and is_other_book(path := typed_path(name)) else None


def learning_book(name: str) -> Path:
    if other := other_book(name):
        return data_folder() / f"{unique_name(other)}.sqlite"
    return typed_path(name) if name else default_book()


def with_book_file(policy: Policy, name: str) -> Policy:
    other = other_book(name)
    return policy._replace(fallback=f"{other};{policy.fallback}") if other else policy
