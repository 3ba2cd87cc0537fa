"""Tell the user of each problem once, however many games it affects."""

from collections.abc import Callable

_REMEMBERED = 1000


class Messages:
    def __init__(self, say: Callable[[str], None], log: Callable[[str], None]) -> None:
        self._say, self.log = say, log
        self._told: set[str] = set()
        self._is_troubled = False

    def tell(self, message: str) -> None:
        if message not in self._told:
            if len(self._told) >= _REMEMBERED:
                self._told.clear()
            self._told.add(message)
            self._say(message)

    def trouble(self, message: str) -> None:
        """With the book. One cause makes reading, writing and journals fail, each in its way."""
        if not self._is_troubled:
            self._is_troubled = True
            self.tell(message)

    def recovered(self) -> None:
        self._is_troubled = False
