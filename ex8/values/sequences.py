"""Lists, tuples and sets. A list, a tuple and an array may stand for one another, but not for a set."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ex8.english import counted
from ex8.parts import Array
from ex8.values.generic import (
    LABEL_DIGITS,
    MAX_ROWS_SHOWN,
    MAX_SHOWN,
    MAX_TEXT_SHOWN,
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
    fields_of,
    grids,
    in_words,
    items_in,
    label,
    numbers_in,
    wrong_type,
)
from ex8.values.limits import Budget
from ex8.values.numbers import NUMBER_TYPES
from ex8.values.pairing import ROUGH_DIGITS, odd_one_out, places_like, sort_key

MAX_GRIDS = 8  # for the pieces of one value


@encode.register(list)
def _encode_list(value: Any, budget: Budget) -> Json:
    with budget.inside(len(value)):
        return [encode(item, budget) for item in value]


@encode.register(tuple)
def _encode_tuple(value: Any, budget: Budget) -> Json:
    return {TAG: "tuple", "items": _encode_list(value, budget)}


@encode.register(set)
@encode.register(frozenset)
def _encode_set(value: Any, budget: Budget) -> Json:
    items = sorted(_encode_list(value, budget), key=repr)  # Python's own order changes from run to run
    return {TAG: "set" if isinstance(value, set) else "frozenset", "items": items}


@decodes("list")
def _decode_list(data: Json, reader: Reader) -> list[Any]:
    with reader.inside(len(data)):
        return [decode(item, reader) for item in data]


@decodes("tuple")
def _decode_tuple(data: Json, reader: Reader) -> tuple[Any, ...]:
    return tuple(_decode_list(data["items"], reader))


@decodes("set")
def _decode_set(data: Json, reader: Reader) -> set[Any]:
    return set(_decode_list(data["items"], reader))


@decodes("frozenset")
def _decode_frozenset(data: Json, reader: Reader) -> frozenset[Any]:
    return frozenset(_decode_list(data["items"], reader))


@differences.register(list)
@differences.register(tuple)
def _differences(expected: Any, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    items = items_in(got)
    is_a_list = isinstance(expected, list)  # a tuple is a record, in which each place has its own meaning
    if items is None:
        yield wrong_type(expected, got, path)
    elif len(items) != len(expected):
        words = f"has {counted(len(items), 'item')}, not {len(expected)}"
        if is_a_list:
            words += odd_one_out(expected, items)
        yield Difference(path, Stage.SHAPE, words)
    elif is_a_list and rules.any_order:
        yield from _differences_in_any_order(expected, items, rules, path)
    elif is_a_list and _are_alike_numbers(expected, items):
        yield from differences(numbers_in(expected), items, rules, path)
    else:
        for index, (right, item) in enumerate(zip(expected, items, strict=True)):
            yield from differences(right, item, rules, (*path, f"[{index}]"))


def _are_alike_numbers(expected: list[Any], items: list[Any]) -> bool:
    """Then they are compared as arrays, with one tolerance."""
    first = expected
    while isinstance(first, list) and first:
        first = first[0]
    if not isinstance(first, NUMBER_TYPES):
        return False
    return numbers_in(expected) is not None and numbers_in(items) is not None


@differences.register(set)
@differences.register(frozenset)
def _set_differences(expected: Any, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if isinstance(got, (set, frozenset)):
        yield from _differences(_in_order(expected), _in_order(got), replace(rules, any_order=True), path)
    else:
        yield wrong_type(expected, got, path)


def _differences_in_any_order(expected: Any, items: list[Any], rules: Rules, path: Path) -> Iterator[Difference]:
    rearranged = [items[place] for place in places_like(expected, items, rules)]
    if differ(expected, rearranged, replace(rules, any_order=False)):
        yield Difference(path, Stage.VALUE, "does not have the right items" + odd_one_out(expected, items))


def _in_order(items: Iterable[Any]) -> list[Any]:
    return sorted(items, key=sort_key)


@label.register(list)
@label.register(tuple)
def _label(value: Any, digits: int = LABEL_DIGITS) -> Label:
    return "items", tuple(label(item, digits) for item in value)


@label.register(set)
@label.register(frozenset)
def _set_label(value: Any, digits: int = LABEL_DIGITS) -> Label:
    return "set", tuple(sorted(label(item, digits) for item in value))


@numbers_in.register(list)
@numbers_in.register(tuple)
def _numbers_in(value: Any) -> Array | None:
    if set(map(type, value)).issubset(NUMBER_TYPES):
        array = np.array(value)
        return None if array.dtype == object else array
    rows: list[Array] = []
    for item in value:
        row = numbers_in(item)
        if row is None or (rows and row.shape != rows[0].shape):
            return None
        rows.append(row)
    return np.array(rows)


@items_in.register(list)
@items_in.register(tuple)
def _items_in(value: Any) -> list[Any]:
    return list(value)


@fields_of.register(list)
@fields_of.register(tuple)
def _fields_of(value: Any) -> dict[str, Any]:
    return {f"[{index}]": item for index, item in enumerate(value)}


@in_words.register(list)
@in_words.register(tuple)
@in_words.register(set)
@in_words.register(frozenset)
def _in_words(value: Any) -> str:
    return f"a {type(value).__name__} of {counted(len(value), 'item')}"


@as_code.register(list)
@as_code.register(tuple)
@as_code.register(set)
@as_code.register(frozenset)
def _as_code(value: Any) -> str:
    return _in_brackets(value, [as_code(item) for item in _as_listed(value)])


@as_text.register(list)
@as_text.register(tuple)
@as_text.register(set)
@as_text.register(frozenset)
def _as_text(value: Any) -> str:
    return _in_brackets(value, first_few(as_text(item) for item in _as_listed(value)))


def first_few(texts: Iterable[str]) -> list[str]:
    """As many as fit into a sentence, and then a sign that there are more."""
    kept: list[str] = []
    for text in texts:
        if len(", ".join(kept)) > MAX_TEXT_SHOWN:
            return [*kept, "…"]
        kept.append(text)
    return kept


def _as_listed(value: Any) -> Any:
    if isinstance(value, (set, frozenset)):
        return _in_order(value)
    return value


def _in_brackets(value: Any, texts: list[str]) -> str:
    inside = ", ".join(texts)
    if isinstance(value, list):
        return f"[{inside}]"
    if isinstance(value, tuple):
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    if isinstance(value, set) and value:
        return f"{{{inside}}}"
    return f"{type(value).__name__}([{inside}])"


@grids.register(list)
@grids.register(tuple)
def _grids(value: Any, name: str, other: Any, rules: Rules) -> list[Grid]:
    if any(map(needs_a_grid, value[:MAX_SHOWN])):
        return grids_of_fields(value, name, other, rules)
    if not value:
        return [Grid(name, [[as_text(value)]])]
    wrong = _wrong_items(value, other, rules)
    texts = {}
    for index in rows_to_show(len(value), wrong):
        texts[index] = as_text(value[index])
    if len(texts) < len(value):
        name = f"{name}[{min(texts)}:{max(texts) + 1}], of {len(value):,}"
    marked = [place for place, index in enumerate(texts) if index in wrong]
    if len(" ".join(texts.values())) <= MAX_TEXT_SHOWN:
        return [Grid(name, [list(texts.values())], [[0, place] for place in marked])]
    return [Grid(name, [[text] for text in texts.values()], [[place, 0] for place in marked])]


def _wrong_items(value: Any, other: Any, rules: Rules) -> set[int]:
    others = items_in(other)
    if other is value or others is None:
        return set()
    if rules.any_order or len(others) != len(value):
        known = {label(item, ROUGH_DIGITS) for item in others}
        return {index for index, item in enumerate(value) if label(item, ROUGH_DIGITS) not in known}
    return {index for index, item in enumerate(value) if differ(others[index], item, rules)}


def rows_to_show(count: int, wrong: Iterable[int]) -> range:
    """All of them or, if they are many, a stretch that holds the first wrong one."""
    first_wrong = min(wrong, default=0)
    start = 0 if first_wrong < MAX_ROWS_SHOWN else first_wrong - 2
    return range(start, min(count, start + MAX_ROWS_SHOWN))


def needs_a_grid(value: Any) -> bool:
    """Whether it is or holds an array or a table, which one line of text would not do justice to."""
    if isinstance(value, (list, tuple, dict)):
        return any(map(needs_a_grid, fields_of(value).values()))
    return hasattr(value, "shape")


def grids_of_fields(value: Any, name: str, other: Any, rules: Rules) -> list[Grid]:
    """Each under its path. Beside another value, only those that differ are shown."""
    others = fields_of(other)
    shown = []
    for step, inner in fields_of(value).items():
        if other is value or step not in others:
            shown += grids(inner, name + step, inner, rules)
        elif differ(others[step], inner, rules):
            shown += grids(inner, name + step, others[step], rules)
        if len(shown) >= MAX_GRIDS:
            break
    return shown[:MAX_GRIDS]
