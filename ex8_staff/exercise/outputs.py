"""Turns a case's arguments, and what a solution or a known mistake gives on them, into what a key holds."""

from typing import Any

from ex8.calling.answers import Failure
from ex8.calling.using import copied, results_of
from ex8.english import listed
from ex8.judging.key import Results
from ex8.parts import Inputs, Task
from ex8.values.limits import TooMuch
from ex8.values.others import NotPlain
from ex8.values.whole import is_real_array, live, plain
from ex8_staff.exercise.faults import Unbuildable


def as_students_get_it(name: str, argument: Any) -> Any:
    """An argument after its way through a key, so that the solution is called with just what students' code is."""
    return _through_a_key(name, argument, if_not_plain="which a case cannot pass: make it in a usage")


def outputs_of(answer: Any, task: Task, inputs: Inputs) -> Results:
    """A plain value for each of the task's results. Raises if one is what a key cannot hold."""
    results = results_of(answer, task, copied(inputs))
    if isinstance(results, Failure):
        raise Unbuildable(f"it returns {results.message}, but `returns` names {listed(task.returned)}")
    for name, result in zip(task.outputs, results, strict=True):
        _through_a_key(name, result, if_not_plain="which cannot be compared: return plain values from a usage")
    return tuple(map(plain, results))


def _through_a_key(name: str, value: Any, if_not_plain: str) -> Any:
    """The value, written and read back. Raises if a key cannot hold it."""
    if type(value) in (int, float) or is_real_array(value):
        return value
    try:
        return live(value)
    except NotPlain as found:
        raise Unbuildable(f"`{name}` is or holds {found}, {if_not_plain}") from None
    except TooMuch as excess:
        raise Unbuildable(f"`{name}` is {excess}") from None
