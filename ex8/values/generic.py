"""What can be done with a value of any type. Each type's module registers its way of doing each of these."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import singledispatch
from typing import Any

from ex8.english import clipped
from ex8.parts import Array
from ex8.values.limits import Budget

Json = Any
Path = tuple[str, ...]  # the steps into a value, as in ("['W2']", "[0]")
Label = tuple[Any, ...]

TAG = "$"  # the field that names the type, in a JSON object
LABEL_DIGITS = 9
MAX_SHOWN = 200  # entries in one grid
MAX_ROWS_SHOWN = 25
MAX_TEXT_SHOWN = 80


@dataclass(frozen=True)
class Rules:
    """How strictly two values are compared."""

    tolerance: float | None = None  # of a float, as a share. None stands for the usual one.
    each_entry: bool = False  # the share is of each entry itself, and not of its array's largest
    within: float = 0  # an error that any float may have, however near to 0 the right one is
    any_order: bool = False  # of the outermost list, array or table


class Stage(IntEnum):
    """The kinds of difference, in the order in which a student should hear of them."""

    TYPE = 1
    SHAPE = 2
    LABELS = 3
    ORDER = 4
    VALUE = 5


@dataclass(frozen=True)
class Difference:
    """One place at which a result is not the right one."""

    path: Path
    stage: Stage
    words: str  # as in "has shape (3, 4), not (4, 3)"

    def place(self, name: str) -> str:
        """As in `grads['W2']`, in the result of that name."""
        return f"`{name}{''.join(self.path)}`"


@dataclass(slots=True)
class Grid:
    """A named value, as rows of text that are ready to show."""

    name: str
    rows: list[list[str]]
    marked: list[list[int]] = field(default_factory=list)  # the row and column of each entry that differs
    has_labels: bool = False  # in its first row and its first column


class Reader(Budget):
    """For decoding. With `live`, a table becomes pandas' own, which is for trusted values that code is to get."""

    def __init__(self, live: bool = False) -> None:
        super().__init__()
        self.live = live


class NoCode(Exception):
    """The value cannot be typed into a cell."""


Decoder = Callable[[Json, Reader], Any]
_decoders: dict[str, Decoder] = {}


@singledispatch
def encode(value: Any, budget: Budget) -> Json:
    """As data that JSON can hold. Raises TooMuch past the budget."""
    raise NotImplementedError  # others.py takes whatever has no module


def decodes(tag: str) -> Callable[[Decoder], Decoder]:
    """Decorates the function that reads the JSON objects with this tag."""

    def register(decoder: Decoder) -> Decoder:
        _decoders[tag] = decoder
        return decoder

    return register


def decode(data: Json, reader: Reader) -> Any:
    """The reverse of `encode`."""
    if isinstance(data, dict):
        return _decoders[data[TAG]](data, reader)
    if isinstance(data, list):
        return _decoders["list"](data, reader)
    return data


@singledispatch
def differences(expected: Any, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    """Each place at which `got` is not `expected`. Unless its type says more, a value must simply be equal."""
    if isinstance(got, type(expected)):
        if got != expected:
            yield wrong_value(expected, got, path)
    else:
        yield wrong_type(expected, got, path)


def wrong_type(expected: Any, got: Any, path: Path) -> Difference:
    return Difference(path, Stage.TYPE, f"is {in_words(got)}, not {in_words(expected)}")


def wrong_value(expected: Any, got: Any, path: Path) -> Difference:
    return Difference(path, Stage.VALUE, f"is {as_text(got)}, not {as_text(expected)}")


def differ(expected: Any, got: Any, rules: Rules) -> bool:
    return next(differences(expected, got, rules, ()), None) is not None


@singledispatch
def label(value: Any, digits: int = LABEL_DIGITS) -> Label:
    """What a value is matched and sorted by, among others of any type. Floats count to that many digits."""
    return type(value).__name__, repr(value)


@singledispatch
def numbers_in(value: Any) -> Array | None:
    """It as one array, if it holds nothing but numbers."""
    return None


@singledispatch
def items_in(value: Any) -> list[Any] | None:
    """It as a list, if it may stand for one."""
    return None


@singledispatch
def fields_of(value: Any) -> dict[str, Any]:
    """The values inside it that have places of their own, by the step to each: a dict's, or a table's columns."""
    return {}


@singledispatch
def in_words(value: Any) -> str:
    """What it is, and not what it holds, as in "a list of 3 items"."""
    return repr(value)


@singledispatch
def as_code(value: Any) -> str:
    """What a student would type to get it."""
    return repr(value)


@singledispatch
def as_text(value: Any) -> str:
    """It in a few characters, for a sentence or a cell of a grid."""
    try:
        return clipped(as_code(value), MAX_TEXT_SHOWN)
    except NoCode:
        return in_words(value)


@singledispatch
def grids(value: Any, name: str, other: Any, rules: Rules) -> list[Grid]:
    """It laid out to show, with what differs from `other` marked. To mark nothing, give it as `other` too."""
    marked = [[0, 0]] if differ(other, value, rules) else []
    return [Grid(name, [[as_text(value)]], marked)]
