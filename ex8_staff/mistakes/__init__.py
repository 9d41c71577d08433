"""The catalogue of mistakes, a file for each function. A mistake is recognised by its outputs alone.

To add one, append it to its function's list and run `ex8 build`. Where two fit, the earlier is named.
"""

from collections.abc import Callable, Sequence
from typing import Any

from ex8.key import Outputs
from ex8.parts import COFI, GAUSSIAN, THRESHOLD
from ex8_staff.mistakes import cofi, gaussian, threshold
from ex8_staff.mistakes.entry import Mistake

MISTAKES: dict[str, Sequence[Mistake[Any]]] = {
    GAUSSIAN.name: gaussian.MISTAKES,
    THRESHOLD.name: threshold.MISTAKES,
    COFI.name: cofi.MISTAKES,
}

# The addends that an unknown wrong result is fitted with: a label, whether it is a stray, and its outputs.
TERMS: dict[str, Sequence[tuple[str, bool, Callable[[Any], Outputs]]]] = {
    GAUSSIAN.name: gaussian.TERMS,
    THRESHOLD.name: [],
    COFI.name: cofi.TERMS,
}
