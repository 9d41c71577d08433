"""Calls a solution or a known mistake, and turns its results into the outputs that a key holds."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np

from ex8.calling.answers import MAX_NUMBERS, condensed, copied
from ex8.english import listed
from ex8.errors import Ex8Error
from ex8.judging.key import Hook, Outputs
from ex8.parts import Inputs

LABELLED_TYPES = ("Series", "DataFrame", "DataArray")


def outputs_of(function: Hook, inputs: Inputs, names: tuple[str, ...], is_edge: bool = False) -> Outputs:
    """One array for each of the named results. Raises if the function returns what a key cannot hold."""
    returned = function(*copied(inputs).values())
    results = returned if isinstance(returned, tuple) else (returned,)
    if len(results) != len(names):
        raise ValueError(f"{function.__name__} should return just {listed(names)}; `returns` names every result")
    _refuse_labels(function, results)
    arrays = [np.asarray(result, float) for result in results]
    if not is_edge and any(array.size > MAX_NUMBERS for array in arrays):
        raise ValueError(f"only an Edge case may have a result of over {MAX_NUMBERS:,} numbers")
    return tuple(condensed(array) for array in arrays)


def _refuse_labels(function: Hook, results: tuple[Any, ...]) -> None:
    labelled = _labelled_type(results)
    if labelled:
        code = inspect.unwrap(function).__code__
        place = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
        raise Ex8Error(
            f"{function.__name__} ({place}) returns a {labelled}. Labels are not compared, so numbers under the "
            "wrong ones would pass. Return an array, in an order that the notebook states."
        )


def _labelled_type(value: Any) -> str:
    """The type of any table in the value. It goes by name, since pandas need not be installed."""
    if isinstance(value, (tuple, list)):
        for item in value:
            if labelled := _labelled_type(item):
                return labelled
        return ""
    for kind in type(value).__mro__:
        if kind.__name__ in LABELLED_TYPES:
            return kind.__name__
    return ""
