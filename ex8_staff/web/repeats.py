"""A form that is sent twice, as by a double click, is saved once, and both times the answer is that it was saved."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ex8.errors import Ex8Error
from ex8.parts import PartId
from ex8_staff.actions.decisions import Author
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.model.records import Decision


@dataclass(frozen=True)
class Wish:
    """A decision that a form asks for. Where the value is a dictionary, only the keys given here are compared."""

    name: str
    kind: str
    value: Any = None
    part: PartId | None = None
    reason: str = ""

    def is_among(self, decisions: list[Decision]) -> bool:
        """Whether one of these decisions is just what was asked for."""
        return any(self._is_met_by(decision) for decision in decisions)

    def _is_met_by(self, decision: Decision) -> bool:
        if (decision.name, decision.kind, decision.part) != (self.name, self.kind, self.part):
            return False
        if decision.reason != self.reason:
            return False
        if self.value is None or decision.value is None:
            return self.value is decision.value
        if self.kind == "accept":  # its value is the doubts that were open, which a form does not choose
            return True
        if isinstance(self.value, dict):
            return all(decision.value.get(key) == value for key, value in self.value.items())
        return decision.value == self.value


def save_once(book: Gradebook, author: Author, wishes: list[Wish], save: Callable[[], object]) -> None:
    """Call `save`, unless this author has decided just that since the form's page was opened."""
    if _is_saved(book, author, wishes):
        return
    try:
        save()
    except Ex8Error:
        if not _is_saved(book, author, wishes):  # or the first click was saved while this one waited its turn
            raise


def decided_since(book: Gradebook, author: Author, names: set[str]) -> list[Decision]:
    """What has been decided about these students since the form's page was opened, oldest first."""
    if author.decision is None:
        return []
    newer = [decision for decision in book.now().decisions if decision.id > author.decision]
    return [decision for decision in newer if decision.name in names]


def points_typed(text: str) -> float | str:
    """The number, or else the text as it is: saving then refuses it, and says why."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text


def _is_saved(book: Gradebook, author: Author, wishes: list[Wish]) -> bool:
    newer = decided_since(book, author, {wish.name for wish in wishes})
    theirs = [decision for decision in newer if decision.made_by == author.name]
    latest = theirs[-len(wishes) :]
    return all(wish.is_among(latest) for wish in wishes)
