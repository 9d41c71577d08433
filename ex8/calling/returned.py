"""Turns whatever a student's function returned into plain values."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ex8.calling.answers import MAX_DIMENSIONS, MAX_NUMBERS, Failure, Value, condensed
from ex8.english import counted

MAX_CONDENSED = 10**6  # numbers in a result that is condensed
MAX_SURPLUS = 8  # results that are taken from an iterator beyond those wanted, since it may never end


def values_of(returned: Any, wanted: int) -> list[Value] | Failure:
    """One value for each of the `wanted` results, or else a failure that says what came in their place."""
    if wanted == 1:
        return [value_of(returned)]
    if isinstance(returned, Iterator):
        returned = tuple(islice(returned, wanted + MAX_SURPLUS))
    if returned is None:
        return Failure("result", "None")

    is_array = isinstance(returned, np.ndarray) and returned.ndim > 0
    if not is_array and not isinstance(returned, (tuple, list)):
        return Failure("result", f"one {type(returned).__name__}")
    if len(returned) == wanted:
        return [value_of(result) for result in returned]
    if is_array:
        return Failure("result", "one array")
    return Failure("result", counted(len(returned), "value"))


def value_of(result: Any) -> Value:
    """One result as numbers, or else a few words on what it is."""
    if result is None:
        return Value(found="None")
    try:
        return _value_of_array(np.asarray(result))
    except (TypeError, ValueError, OverflowError):
        if isinstance(result, (list, tuple)):
            return Value(found="a list of pieces of different shapes")
        return Value(found=f"a {type(result).__name__}")


def _value_of_array(array: Any) -> Value:
    if not 0 < array.size <= MAX_CONDENSED or array.ndim > MAX_DIMENSIONS:
        return Value(found=f"an array of shape {array.shape}")
    if array.dtype.kind in "SU":
        return Value(found="text")
    if array.dtype.kind == "c" and array.imag.any():
        return Value(found="complex")
    if array.size > MAX_NUMBERS:
        return Value.of(condensed(array), found=f"an array of shape {array.shape}")
    return Value.of(array)


def was_changed(before: Any, after: Any) -> bool:
    """Whether a call altered the copy of an argument that it was given."""
    if not isinstance(before, np.ndarray):
        return isinstance(before, (list, dict)) and repr(before) != repr(after)
    if before.shape != after.shape:
        return True
    if before.tobytes() == after.tobytes():
        return False
    if before.dtype.kind != "f":
        return True
    # Adding a step and taking it away again leaves rounding errors, and is not a change.
    is_rounding = np.abs(before - after).max() <= 1e-12 * np.abs(before).max()
    return not is_rounding
