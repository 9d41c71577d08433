"""The form of an entry in the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ex8.key import Outputs

W = TypeVar("W")


@dataclass(frozen=True)
class Mistake(Generic[W]):
    name: str
    behaviour: Callable[[W], Outputs]  # takes a worked case from reference.py
    cause: str  # one sentence, true of any code that gives these numbers; {where} is "the cost", "X_grad" and so on
    hint: str  # the idea or the formula, never the code to type
    deeper: str = ""  # the part's own deeper hint, if empty
    unattempted: bool = False  # work that is still to come, not a slip
