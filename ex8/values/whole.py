"""What is done with a whole argument or result: sending it, reading it back, and finding its first difference."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ex8.parts import Array
from ex8.values.generic import (
    Difference,
    Json,
    Path,
    Reader,
    Rules,
    Stage,
    decode,
    differ,
    differences,
    encode,
    fields_of,
    in_words,
    numbers_in,
)
from ex8.values.limits import MAX_ENTRIES, Budget, TooMuch
from ex8.values.others import Other

MAX_DIFFERENCES = 200  # among which the first is looked for


def sendable(value: Any, entries: int = MAX_ENTRIES) -> Json:
    """A student's result as JSON data. One of more entries, or one that is too deep, is only described."""
    try:
        return encode(value, Budget(entries))
    except TooMuch as excess:
        words = in_words(value) if isinstance(value, np.ndarray) else str(excess)
        return encode(Other(words), Budget())


def received(data: Json) -> Any:
    """The plain value. Student code may have forged the data, so any nonsense raises ValueError."""
    try:
        return decode(data, Reader())
    except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise ValueError(f"this is no value: {error!r}") from None


def is_real_array(value: Any) -> bool:
    """Whether it is an ordinary array of real numbers. That is plain as it is, so it need not be encoded."""
    return type(value) is np.ndarray and value.dtype.kind in "biuf" and value.ndim > 0


def plain(value: Any, entries: int = MAX_ENTRIES) -> Any:
    """The value as the judge would get it."""
    if is_real_array(value) and value.size <= entries:
        return value
    return received(sendable(value, entries))


def live(value: Any) -> Any:
    """A fresh copy for code to work on, with pandas' own tables."""
    return decode(encode(value, Budget()), Reader(live=True))


def size_of(value: Any) -> int:
    """In the entries that limits count. Raises TooMuch past the largest size or depth."""
    if is_real_array(value):
        return value.size
    budget = Budget()
    encode(value, budget)
    return budget.spent


def as_floats(value: Any) -> Array | None:
    """It as an array of floats, if it is real numbers and has any."""
    numbers = numbers_in(value)
    if numbers is None or numbers.size == 0:
        return None
    if numbers.dtype.kind == "c":
        if numbers.imag.any():
            return None
        numbers = numbers.real
    return numbers.astype(float, copy=False)


def value_at(value: Any, path: Path) -> Any:
    """What lies at the end of these steps, or None if they lead nowhere."""
    for step in path:
        value = fields_of(value).get(step)
    return value


def some_differences(expected: Any, got: Any, rules: Rules) -> list[Difference]:
    """The most telling first: a wrong type, then a shape, labels, and values. If only the order differs, just that."""
    found = list(islice(differences(expected, got, rules, ()), MAX_DIFFERENCES))
    found.sort(key=lambda difference: difference.stage)
    if not found or found[0].stage == Stage.ORDER:
        return found
    if not differ(expected, got, replace(rules, any_order=True)):
        return [Difference((), Stage.ORDER, "has the right contents, and only their order differs")]
    return found
