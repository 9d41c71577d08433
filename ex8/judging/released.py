"""Reads a key that release 2.0.0 wrote, by turning it into today's format. Its handouts hold such keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ex8.parts import Array
from ex8.values.generic import (
    TAG,
    Difference,
    Json,
    Path,
    Reader,
    Rules,
    Stage,
    as_text,
    decode,
    decodes,
    differ,
    differences,
    encode,
    in_words,
)
from ex8.values.limits import Budget
from ex8.values.whole import as_floats

SUMS = 997
SIZES = 3  # that come before the sums: the number of dimensions, of rows and of entries


@dataclass(frozen=True, eq=False)
class Sums:
    """Of a result with over 1,000 numbers, such a key has only the sizes and some sums."""

    numbers: Array


def in_todays_format(raw: dict[str, Any]) -> dict[str, Any]:
    """The contents of a key file, changed in place."""
    for key in raw["keys"]:
        for case in key["cases"]:
            case["inputs"] = {name: _argument(value) for name, value in case["inputs"].items()}
            case["results"] = _results(case.pop("expected"), may_be_sums=bool(case["edge"]))
            case["facts"] = case["facts"] and _results(case["facts"])
        for clue in key["mistakes"] + key["terms"]:
            clue["outputs"] = [_results(outputs) for outputs in clue["outputs"]]
    return raw


def _argument(value: Any) -> Json:
    if isinstance(value, dict) and "dtype" in value:
        value = np.resize(np.array(value["array"], value["dtype"]), value["shape"])  # it may be a stretch that repeats
    return encode(value, Budget())


def _results(outputs: list[Any], may_be_sums: bool = False) -> list[Json]:
    results = []
    for output in outputs:
        numbers = np.array(output, float)
        data = encode(numbers, Budget())
        if may_be_sums and numbers.shape == (SIZES + SUMS,) and _are_sizes(*numbers[:SIZES]):
            data = {TAG: "sums", "numbers": data}
        results.append(data)
    return results


def _are_sizes(dimensions: float, rows: float, entries: float) -> bool:
    return dimensions in range(1, 9) and rows >= 1 and entries > SIZES + SUMS and entries % rows == 0


@decodes("sums")
def _decode(data: Json, reader: Reader) -> Sums:
    with reader.inside(1):
        return Sums(decode(data["numbers"], reader))


@differences.register
def _differences(expected: Sums, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    numbers = as_floats(got)
    if numbers is None or numbers.ndim == 0 or differ(expected.numbers, _sums_of(numbers), rules):
        yield Difference(path, Stage.VALUE, "is not right")


def _sums_of(numbers: Array) -> Array:
    sums = np.bincount(np.arange(numbers.size) % SUMS, weights=numbers.ravel())
    return np.append([numbers.ndim, len(numbers), numbers.size], sums)


@in_words.register(Sums)
@as_text.register(Sums)
def _in_words(value: Sums) -> str:
    return "a large array"
