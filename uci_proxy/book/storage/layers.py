"""Other books that are read in place, over a book or under it. They are never written."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from uci_proxy.book.model.evidence import Mark


class LayerMove(NamedTuple):
    weight: float
    """As a share of the position's heaviest move."""
    mark: Mark = Mark.NONE
    note: str = ""


class Layer(Protocol):
    @property
    def name(self) -> str: ...

    def moves_at(self, position: int) -> Mapping[str, LayerMove]: ...

    def positions(self) -> Iterable[int]: ...


class Layers(NamedTuple):
    repertoire: Layer | None = None
    fallbacks: tuple[Layer, ...] = ()

    @property
    def all(self) -> list[Layer]:
        return [layer for layer in (self.repertoire, *self.fallbacks) if layer]


NO_LAYERS = Layers()


def by_weight(weights: Mapping[str, float]) -> dict[str, LayerMove]:
    heaviest = max(weights.values(), default=1)
    return {move: LayerMove(weight / heaviest) for move, weight in weights.items() if weight}
