"""NumPy arrays of numbers, text, dates or plain values. The shape must be right, and every entry counts."""

import binascii
import math
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ex8.parts import Array
from ex8.values.generic import (
    LABEL_DIGITS,
    MAX_SHOWN,
    TAG,
    Difference,
    Grid,
    Json,
    Label,
    Path,
    Reader,
    Rules,
    Stage,
    as_code,
    as_text,
    decode,
    decodes,
    differ,
    differences,
    encode,
    grids,
    in_words,
    items_in,
    label,
    numbers_in,
    wrong_type,
)
from ex8.values.limits import Budget
from ex8.values.numbers import wrong_entries
from ex8.values.others import Other
from ex8.values.scalars import python_times

NUMERIC = "biufc"  # NumPy's letters for the kinds of entry
SENT_AS_BYTES = NUMERIC + "Mm"
SENT_AS_ITEMS = "OUST"
MAX_DIMENSIONS = 8
COMPRESSED_FROM = 10_000  # entries. A huge case tends to repeat a few numbers, and its key is then small.
CORNER = 6  # rows and columns that are shown of a large array


@encode.register(np.ndarray)
def _encode(value: Array, budget: Budget) -> Json:
    array = np.asarray(value)  # without a subclass, such as np.matrix
    kind = array.dtype.kind
    if array.ndim > MAX_DIMENSIONS:
        return encode(Other(in_words(array)), budget)
    if kind not in SENT_AS_BYTES + SENT_AS_ITEMS:
        return encode(Other("an array of records"), budget)
    if array.ndim == 0:
        return encode(array[()], budget)

    data = {TAG: "array", "dtype": array.dtype.str, "shape": list(array.shape)}
    budget.spend(_cost(array.shape))
    if kind in SENT_AS_ITEMS:
        return data | {"dtype": kind.replace("T", "U"), "items": encode(array.ravel().tolist(), budget)}
    content = array.tobytes()
    if array.size >= COMPRESSED_FROM:
        return data | {"zlib": _base64(zlib.compress(content, 1))}
    return data | {"bytes": _base64(content)}


def _cost(shape: Any) -> int:
    """An array with no entries may still have any number of empty rows."""
    return math.prod(size or 1 for size in shape)


def _base64(content: bytes) -> str:
    return binascii.b2a_base64(content, newline=False).decode()


@decodes("array")
def _decode(data: Json, reader: Reader) -> Array:
    shape = data["shape"]
    if not 0 < len(shape) <= MAX_DIMENSIONS or not all(type(size) is int and size >= 0 for size in shape):
        raise ValueError("that is no shape")
    reader.spend(_cost(shape))
    if "items" in data:
        array = of_items(decode(data["items"], reader)).reshape(shape)
        if reader.live:  # the judge has no need of a type that gives each text the room of the longest
            return array.astype(data["dtype"])
        return array

    dtype = np.dtype(data["dtype"])
    if dtype.kind not in SENT_AS_BYTES:
        raise ValueError("that is no ordinary type")
    if "zlib" in data:
        size = math.prod(shape) * dtype.itemsize
        content = _decompressed(binascii.a2b_base64(data["zlib"]), size)
    else:
        content = binascii.a2b_base64(data["bytes"])
    return np.frombuffer(bytearray(content), dtype).reshape(shape)


def _decompressed(content: bytes, size: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(content, size + 1)
    except zlib.error as error:
        raise ValueError(error) from None


def of_items(items: list[Any]) -> Array:
    """A vector with these as its entries, even if they are lists themselves."""
    return np.fromiter(items, object, len(items))


@differences.register(np.ndarray)
def _differences(expected: Array, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if expected.ndim == 0:
        yield from differences(expected.item(), got, rules, path)
        return
    array = _as_an_array(got, expected)
    if array is None:
        yield wrong_type(expected, got, path)
    elif array.shape != expected.shape:
        yield Difference(path, Stage.SHAPE, f"has shape {array.shape}, not {expected.shape}")
    elif rules.any_order:
        yield from differences(_as_lists(expected), _as_lists(array), rules, path)
    else:
        wrong = wrong_places(expected, array, rules)
        if np.count_nonzero(wrong):  # quicker than any()
            yield _first_wrong_entry(expected, array, wrong, path)


def _as_an_array(got: Any, expected: Array) -> Array | None:
    """A list may stand for an array, but a single value may not."""
    if isinstance(got, np.ndarray) and got.dtype != object:
        array: Array | None = got
    else:
        array = numbers_in(got)
    if array is None and items_in(got) is not None:
        array = _nested_items(got, expected.ndim)
    if array is None or array.ndim == 0:
        return None
    return array


def _nested_items(value: Any, dimensions: int) -> Array:
    """As an array of up to that many dimensions, as far as its rows are alike."""
    items = items_in(value) or []
    if dimensions > 1 and items and all(items_in(item) is not None for item in items):
        rows = [_nested_items(item, dimensions - 1) for item in items]
        if all(row.shape == rows[0].shape for row in rows):
            return np.stack(rows)
    return of_items(items)


def wrong_places(expected: Array, got: Array, rules: Rules) -> Array:
    """True at each entry that is not right, for two arrays of one shape."""
    if expected.dtype.kind in NUMERIC and got.dtype.kind in NUMERIC:
        return wrong_entries(expected, got, rules)
    rules = replace(rules, any_order=False)
    wrong = []
    for right, entry in zip(_as_lists(expected.ravel()), _as_lists(got.ravel()), strict=True):
        is_the_same_text = type(entry) is str and type(right) is str and entry == right
        wrong.append(not is_the_same_text and differ(right, entry, rules))
    return np.array(wrong, bool).reshape(expected.shape)


def _first_wrong_entry(expected: Array, got: Array, wrong: Array, path: Path) -> Difference:
    first = int(wrong.argmax())
    place = [int(index) for index in np.unravel_index(first, wrong.shape)]
    [right] = _as_lists(expected.ravel()[first : first + 1])
    [entry] = _as_lists(got.ravel()[first : first + 1])
    return Difference(path, Stage.VALUE, f"has {as_text(entry)} at {place}, not {as_text(right)}")


def _as_lists(array: Array) -> Any:
    """Nested lists of Python's own values."""
    if array.dtype.kind in "Mm":
        array = python_times(array)
    elif array.dtype.kind == "f":
        array = array.astype(float, copy=False)  # a long double would stay NumPy's
    return array.tolist()


@label.register(np.ndarray)
def _label(value: Array, digits: int = LABEL_DIGITS) -> Label:
    return label(_as_lists(value), digits)


@numbers_in.register(np.ndarray)
def _numbers_in(value: Array) -> Array | None:
    if value.dtype.kind in NUMERIC:
        return value
    if value.dtype == object:
        return numbers_in(value.tolist())
    return None


@items_in.register(np.ndarray)
def _items_in(value: Array) -> list[Any] | None:
    if value.ndim == 0:
        return None
    if value.ndim == 1:
        return _as_lists(value)
    return list(value)


@in_words.register(np.ndarray)
def _in_words(value: Array) -> str:
    if value.ndim == 0:
        return in_words(value.item())
    return f"an array of shape {value.shape}"


@as_code.register(np.ndarray)
def _as_code(value: Array) -> str:
    entries = as_code(_as_lists(value))
    if value.size == 0:
        return f"np.empty({value.shape}, '{value.dtype}')"
    if value.dtype.kind in "bOU" or value.dtype in (np.float64, np.int64):
        return f"np.array({entries})"
    return f"np.array({entries}, '{value.dtype}')"


@as_text.register(np.ndarray)
def _as_text(value: Array) -> str:
    if value.size > MAX_SHOWN:
        return in_words(value)
    return as_text(_as_lists(value))


@grids.register(np.ndarray)
def _grids(value: Array, name: str, other: Any, rules: Rules) -> list[Grid]:
    right = other if other is value else _as_an_array(other, value)
    if value.ndim == 0:
        return grids(value.item(), name, np.asarray(other).item() if np.ndim(other) == 0 else other, rules)
    if right is None or right.shape != value.shape:
        name = f"{name}, shape {value.shape}"
        right = value
    wrong = np.zeros(value.shape, bool)
    if right is not value and not rules.any_order:
        wrong = wrong_places(right, value, rules)
    return [grid_of(name, value, wrong)]


def grid_of(name: str, array: Array, wrong: Array) -> Grid:
    """With the entries marked where `wrong` is True. Of a large array, only a corner at the first of those."""
    if array.size == 0:
        return Grid(name, [["(empty)"]])
    if array.ndim > 2 or array.size > MAX_SHOWN:
        corner = _corner_at(np.unravel_index(wrong.argmax(), wrong.shape))
        name = f"{name}[{', '.join(map(_index_text, corner))}]"
        array = array[corner]
        wrong = wrong[corner]
    rows = []
    for row in _as_lists(np.atleast_2d(array)):
        rows.append([entry_text(entry) for entry in row])
    return Grid(name, rows, np.argwhere(np.atleast_2d(wrong)).tolist())


def _corner_at(place: tuple[Any, ...]) -> tuple[Any, ...]:
    sheet = [int(index) for index in place[:-2]]
    stretches = [slice(index, index + CORNER) for index in place[-2:]]
    return *sheet, *stretches


def _index_text(index: int | slice) -> str:
    if isinstance(index, slice):
        return f"{index.start}:{index.stop}"
    return str(index)


def entry_text(entry: Any) -> str:
    """Bare, where it is text."""
    if isinstance(entry, str) and entry and entry == entry.strip():
        return as_text(entry).strip("'")
    return as_text(entry)
