"""The texts of an exercise that edits may draw on, besides the student's own: the names of columns, and keys."""

from collections.abc import Iterator
from typing import Any

from ex8.judging.key import Key
from ex8.values.tables import Table
from ex8.values.whole import plain

MAX_TEXTS = 12
MAX_ITEMS = 20  # of a container that are looked at


def texts_of(key: Key) -> list[str]:
    case = key.ordinary[-1]
    values = [*map(plain, case.inputs.values()), *case.results]
    return list(dict.fromkeys(_texts_in(values)))[:MAX_TEXTS]


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, Table):
        yield from (heading for heading in value.headings.all() if isinstance(heading, str))
    elif isinstance(value, dict):
        yield from [key for key in value if isinstance(key, str)][:MAX_TEXTS]
        yield from _texts_in(list(value.values()))
    elif isinstance(value, (list, tuple)):
        for item in value[:MAX_ITEMS]:
            yield from _texts_in(item)
