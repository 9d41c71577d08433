"""Any value of a type that has no module here. It is turned into one that has, or else only described."""

from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from ex8.english import a_or_an, clipped
from ex8.values.generic import TAG, Json, NoCode, Reader, as_code, decodes, encode, in_words
from ex8.values.limits import Budget

AS_GOOD_AS_A_LIST = (range, deque, KeysView, ValuesView, ItemsView)
# By the name of a pandas class, what makes a plain value of one. They go by name, since pandas need not be installed.
FROM_PANDAS: dict[str, Any] = {"NAType": lambda missing: None}


@dataclass(frozen=True, eq=False)
class Other:
    """Stands for something that cannot be compared. It equals nothing."""

    words: str  # as in "a generator"


NO_RESULT = Other("missing")


class NotPlain(TypeError):
    """Its message says what was found, as in "a generator"."""


@encode.register(object)
def _encode_anything(value: Any, budget: Budget) -> Json:
    if isinstance(value, AS_GOOD_AS_A_LIST):
        budget.spend(len(value))  # before a list is made of it
    return encode(_nearest_plain(value), budget)


def _nearest_plain(value: Any) -> Any:
    for kind in type(value).__mro__:
        if kind.__name__ in FROM_PANDAS and kind.__module__.startswith("pandas"):
            return FROM_PANDAS[kind.__name__](value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, AS_GOOD_AS_A_LIST):
        return list(value)
    if isinstance(value, (Fraction, Decimal)):
        return float(value)
    # An xarray has labels, which an array would drop.
    if hasattr(type(value), "__array__") and type(value).__name__ != "DataArray":
        return np.asarray(value)
    return Other(a_or_an(type(value).__name__))


@encode.register
def _encode(value: Other, budget: Budget) -> Json:
    return {TAG: "other", "words": clipped(value.words, 100)}


@decodes("other")
def _decode(data: Json, reader: Reader) -> Other:
    words = clipped(data["words"], 100)
    if reader.live:
        raise NotPlain(words)
    return Other(words)


@in_words.register
def _in_words(value: Other) -> str:
    return value.words


@as_code.register
def _as_code(value: Other) -> str:
    raise NoCode
