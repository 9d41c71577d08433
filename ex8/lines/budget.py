"""Counts the turns of a student's loops, so that an edit which makes a loop endless is stopped.

Turns are counted, and not seconds, so that any machine finds the same lines.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ex8.lines.edits import call_to

LONG_LOOP = 500  # turns
TURNS_WHEN_THINNED = 16
COUNTING_CALLS = ("_each", "_turn", "_grid")  # the names that count_turns puts into the student's code


class OutOfSteps(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class TurnCounter:
    """Supplies the functions that counted code calls. It can also thin a long loop down to a few of its turns."""

    def __init__(self) -> None:
        self.steps = 0  # in all calls so far
        self.thinned = False  # whether the last call skipped turns
        self.met_a_long_loop = False  # in any call
        self._limit = 0
        self._may_thin = False

    def functions(self) -> dict[str, Any]:
        """What counted code needs among its globals."""
        return {"_each": self._each, "_turn": self._turn, "_grid": self._grid}

    def start_call(self, steps: int, thin: bool) -> None:
        """Allow that many more turns."""
        self._limit = self.steps + steps
        self._may_thin = thin
        self.thinned = False

    def _turn(self) -> bool:
        self.steps += 1
        if self.steps > self._limit:
            raise OutOfSteps
        return True

    def _each(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in self._grid(items):
            self._turn()
            yield item

    def _grid(self, items: Any) -> Any:
        """The items or, when thinning, a few that are evenly spread from the first to the last."""
        if not isinstance(items, (np.ndarray, range, list)) or len(items) < LONG_LOOP:
            return items
        self.met_a_long_loop = True
        if not self._may_thin:
            return items
        self.thinned = True
        stride = len(items) // TURNS_WHEN_THINNED
        few = [*items[:-1:stride], items[-1]]
        if isinstance(items, np.ndarray):
            return np.array(few)
        return few


def count_turns(function: ast.FunctionDef) -> None:
    """Rewrite a function in place, so that its loops report to a TurnCounter.

    for x in items:          for x in _each(items):
    while test:              while _turn() and test:
    grid = np.linspace(…)    grid = _grid(np.linspace(…))
    """
    for node in list(ast.walk(function)):
        match node:
            case ast.For() | ast.comprehension():
                node.iter = call_to("_each", node.iter)
            case ast.While():
                node.test = ast.BoolOp(ast.And(), [call_to("_turn"), node.test])
            case ast.Assign(value=ast.Call(func=ast.Attribute(attr=name))) if name.endswith("space"):
                # A grid is thinned where it is made, so that the loop's counter can still index it.
                node.value = call_to("_grid", node.value)
    ast.fix_missing_locations(function)


def is_counting(node: ast.AST) -> bool:
    """Whether count_turns added this node, which is then not the student's code."""
    if isinstance(node, ast.BoolOp):
        node = node.values[0]
    if isinstance(node, ast.Call):
        node = node.func
    return isinstance(node, ast.Name) and node.id in COUNTING_CALLS
