"""Dicts, with any plain keys. Their order never counts, as in Python."""

from collections.abc import Iterator
from typing import Any

from ex8.english import counted
from ex8.values.generic import (
    LABEL_DIGITS,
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
    label,
    wrong_type,
)
from ex8.values.limits import Budget
from ex8.values.pairing import odd_one_out
from ex8.values.sequences import first_few, grids_of_fields, needs_a_grid, rows_to_show


@encode.register(dict)
def _encode(value: dict[Any, Any], budget: Budget) -> Json:
    with budget.inside(2 * len(value)):
        keys = [encode(key, budget) for key in value]
        return {TAG: "dict", "keys": keys, "values": [encode(inner, budget) for inner in value.values()]}


@decodes("dict")
def _decode(data: Json, reader: Reader) -> dict[Any, Any]:
    decoded = {}
    with reader.inside(2 * len(data["keys"])):
        for key, inner in zip(data["keys"], data["values"], strict=True):
            decoded[decode(key, reader)] = decode(inner, reader)
    return decoded


@differences.register(dict)
def _differences(expected: dict[Any, Any], got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if not isinstance(got, dict):
        yield wrong_type(expected, got, path)
        return
    by_label = _by_label(got)
    if len(got) != len(expected) or by_label.keys() != _by_label(expected).keys():
        yield Difference(path, Stage.LABELS, "does not have the right keys" + odd_one_out(list(expected), list(got)))
    for key, right in expected.items():
        if label(key) in by_label:
            yield from differences(right, by_label[label(key)], rules, (*path, step_to(key)))


def _by_label(value: dict[Any, Any]) -> dict[Label, Any]:
    return {label(key): inner for key, inner in value.items()}


def step_to(key: Any) -> str:
    """As in ['W2']."""
    return f"[{as_text(key)}]"


@label.register(dict)
def _label(value: dict[Any, Any], digits: int = LABEL_DIGITS) -> Label:
    return "dict", tuple(sorted(label(pair, digits) for pair in value.items()))


@fields_of.register(dict)
def _fields_of(value: dict[Any, Any]) -> dict[str, Any]:
    return {step_to(key): inner for key, inner in value.items()}


@in_words.register(dict)
def _in_words(value: dict[Any, Any]) -> str:
    return f"a dict with {counted(len(value), 'key')}"


@as_code.register(dict)
def _as_code(value: dict[Any, Any]) -> str:
    pairs = [f"{as_code(key)}: {as_code(inner)}" for key, inner in value.items()]
    return "{" + ", ".join(pairs) + "}"


@as_text.register(dict)
def _as_text(value: dict[Any, Any]) -> str:
    pairs = first_few(f"{as_text(key)}: {as_text(inner)}" for key, inner in value.items())
    return "{" + ", ".join(pairs) + "}"


@grids.register(dict)
def _grids(value: dict[Any, Any], name: str, other: Any, rules: Rules) -> list[Grid]:
    if not value:
        return [Grid(name, [["{}"]])]
    others = _by_label(other if isinstance(other, dict) else value)
    if needs_a_grid(value) and others.keys() == _by_label(value).keys():
        return grids_of_fields(value, name, other, rules)

    pairs = list(value.items())
    wrong = {}  # by row, the column to mark
    for index, (key, inner) in enumerate(pairs):
        if label(key) not in others:
            wrong[index] = 0
        elif others[label(key)] is not inner and differ(others[label(key)], inner, rules):
            wrong[index] = 1
    grid = Grid(name, [["key", "value"]], has_labels=True)
    for index in rows_to_show(len(pairs), wrong):
        if index in wrong:
            grid.marked.append([len(grid.rows), wrong[index]])
        grid.rows.append([as_text(part) for part in pairs[index]])
    if len(grid.rows) <= len(pairs):
        grid.name = f"{name}, some of its {len(pairs):,} keys"
    return [grid]
