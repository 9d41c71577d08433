"""Bounds the size and the depth of a value, so that no result can exhaust the judge."""

from collections.abc import Iterator
from contextlib import contextmanager

MAX_ENTRIES = 5_000_000
MAX_DEPTH = 30
CHARACTERS_IN_AN_ENTRY = 5


class TooMuch(ValueError):
    """Its message describes the value, as in "nested over 30 deep"."""


class Budget:
    """Counts the entries of one value as it is written or read. A number is one, and so are a few characters."""

    def __init__(self, entries: int = MAX_ENTRIES) -> None:
        self.spent = 0
        self._entries = entries
        self._depth = 0

    def spend(self, entries: int) -> None:
        self.spent += entries
        if self.spent > self._entries:
            raise TooMuch(f"too large, with over {self._entries:,} entries")

    @contextmanager
    def inside(self, items: int) -> Iterator[None]:
        """For the items of a container. They are paid for first, so that a huge one is refused at once."""
        self.spend(items)
        if self._depth == MAX_DEPTH:
            raise TooMuch(f"nested over {MAX_DEPTH} deep")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
