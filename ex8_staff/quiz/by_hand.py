"""Which values a student can work out with a pen, and which need no working out. This runs in the confined child."""

import ast
from typing import Any

import numpy as np

from ex8.parts import Inputs

MAX_IN_AN_ANSWER = 6  # numbers
MAX_ON_THE_WAY = 30  # numbers in one value that leads to the answer
DECIMALS_IN_AN_ANSWER = 2
DECIMALS_ON_THE_WAY = 4
SIZE_FUNCTIONS = ("len", "np.size", "np.shape")


def on_paper(value: Any) -> list[list[str]]:
    """Its rows, if it is a few round numbers that are not all 0."""
    numbers = _numbers(value)
    if not 0 < numbers.size <= MAX_IN_AN_ANSWER or numbers.ndim > 2:
        return []
    if not _is_round(numbers, DECIMALS_IN_AN_ANSWER) or not 0 < np.abs(numbers).max() < 1000:
        return []
    return [list(map(_written, row)) for row in np.atleast_2d(value).tolist()]


def is_too_much_work(value: Any) -> bool:
    """Whether it is too many numbers to write down, or needs a calculator."""
    numbers = _numbers(value)
    return numbers.size > MAX_ON_THE_WAY or not _is_round(numbers[np.isfinite(numbers)], DECIMALS_ON_THE_WAY)


def is_only_a_look_up(expression: str) -> bool:
    """As with `m`, `len(X)`, `X.shape` or `X[:, k]`."""
    node = ast.parse(f"({expression},)", mode="eval").body.elts[0]  # type: ignore[attr-defined]
    if isinstance(node, ast.Call) and ast.unparse(node.func) in SIZE_FUNCTIONS and node.args:
        node = node.args[0]
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return isinstance(node, (ast.Name, ast.Constant))


def is_in_the_inputs(value: Any, inputs: Inputs) -> bool:
    """Whether it can be copied from the call: it is an argument, its shape, or a stretch of it in any shape."""
    numbers = _numbers(value)
    for argument in inputs.values():
        given = _numbers(argument)
        if numbers.size == 1:  # a count may well equal some entry of a table, and must still be counted
            if given.size == 1 and given.item() == numbers.item():
                return True
        elif numbers.tolist() == list(given.shape) or _is_a_stretch_of(given, numbers):
            return True
    return False


def is_a_blank(array: Any) -> bool:
    """As from `np.zeros((m, n))`, whose line states its shape."""
    numbers = _numbers(array)
    return array.dtype != bool and bool((numbers == 0).all() or (numbers == 1).all())


def _is_a_stretch_of(given: Any, numbers: Any) -> bool:
    if not 0 < numbers.size <= given.size:
        return False
    for whole in (given, given.T):
        stretches = np.lib.stride_tricks.sliding_window_view(whole.ravel(), numbers.size)
        for part in (numbers, numbers.T):
            if (stretches == part.ravel()).all(axis=1).any():
                return True
    return False


def _numbers(value: Any) -> Any:
    """An empty array for what is not numbers."""
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return np.array([])


def _is_round(numbers: Any, decimals: int) -> bool:
    return np.allclose(numbers, numbers.round(decimals), rtol=0, atol=1e-9)


def _written(entry: Any) -> str:
    if isinstance(entry, (bool, str)):
        return str(entry)
    return f"{round(entry, DECIMALS_IN_AN_ANSWER) + 0:g}"  # adding 0 turns -0.0 into 0.0
