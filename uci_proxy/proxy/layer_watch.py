"""Keep the layers up to date with their files, reading them off the clock."""

import threading
from collections.abc import Callable

from uci_proxy.book.model.policy import Policy
from uci_proxy.book.storage.layers import NO_LAYERS, Layer, Layers
from uci_proxy.book.storage.log_owner import file_state
from uci_proxy.errors import UserError
from uci_proxy.formats.layer_files import layer_paths, open_layer


class LayerWatch:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self.layers = NO_LAYERS
        self._tell = tell
        self._seen: object = []
        self._open: dict[object, Layer] = {}
        self._reading: threading.Thread | None = None

    def look(self, policy: Policy) -> None:
        """Begins to read them anew if a file or an option has changed."""
        paths = layer_paths(policy)
        seen = [(path, file_state(path), bool(policy.repertoire)) for path in paths]
        if seen != self._seen:
            earlier, self._seen = self._reading, seen
            self._reading = threading.Thread(target=self._read, args=[policy, earlier], daemon=True)
            self._reading.start()

    def wait(self, seconds: float) -> bool:
        """False if they are still being read."""
        if self._reading:
            self._reading.join(seconds)
        return not (self._reading and self._reading.is_alive())

    def _read(self, policy: Policy, earlier: threading.Thread | None) -> None:
        if earlier:
            earlier.join()
        paths, found = layer_paths(policy), list[Layer | None]()
        self._open = {path: self._open[path] for path in paths if path in self._open}
        for path in paths:
            try:
                self._open[path] = open_layer(path, self._tell)
            except UserError as error:
                # An editor may be in the middle of saving it.
                outcome = "It stays as it was." if path in self._open else "It is left out."
                self._tell(f"Layer: {error} {outcome}")
            found.append(self._open.get(path))
        repertoire = found.pop(0) if policy.repertoire.strip() else None
        self.layers = Layers(repertoire, tuple(filter(None, found)))
