"""Turns a case's arguments, and what a solution or a known mistake gives on them, into what a key holds."""

from typing import Any

import numpy as np

from ex8.calling.answers import Failure
from ex8.calling.using import copied, results_of
from ex8.english import listed
from ex8.judging.key import Results
from ex8.parts import Inputs, Task
from ex8.values.limits import TooMuch
from ex8.values.others import NotPlain
from ex8.values.whole import live, plain
from ex8_staff.exercise.faults import Unbuildable


def as_students_get_it(name: str, argument: Any) -> Any:
    """An argument after its way through a key, so that the solution is called with just what students' code is."""
    if _needs_no_check(argument):
        return argument
    try:
        return live(argument)
    except NotPlain as found:
        raise Unbuildable(f"`{name}` is or holds {found}, which a case cannot pass: make it in a usage") from None
    except TooMuch as excess:
        raise Unbuildable(f"`{name}` is {excess}") from None


def outputs_of(answer: Any, task: Task, inputs: Inputs) -> Results:
    """A plain value for each of the task's results. Raises if one is what a key cannot hold."""
    results = results_of(answer, task, copied(inputs))
    if isinstance(results, Failure):
        returned = [name for name in task.outputs if name not in task.changes]
        raise Unbuildable(f"it returns {results.message}, but `returns` names {listed(returned)}")
    for name, result in zip(task.outputs, results, strict=True):
        _refuse_what_is_not_plain(name, result)
    return tuple(map(plain, results))


def _refuse_what_is_not_plain(name: str, result: Any) -> None:
    if _needs_no_check(result):
        return
    try:
        live(result)
    except NotPlain as found:
        advice = "return plain values from a usage"
        raise Unbuildable(f"`{name}` is or holds {found}, which cannot be compared: {advice}") from None
    except TooMuch as excess:
        raise Unbuildable(f"`{name}` is {excess}") from None


def _needs_no_check(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.dtype.kind in "biuf" and value.ndim > 0
    return type(value) in (int, float)
