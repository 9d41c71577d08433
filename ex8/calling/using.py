"""Gets the results out of a function, a class or a variable. The student's and the solution's go the same way."""

import copy
import linecache
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType
from typing import Any

import numpy as np

from ex8.calling.answers import Failure
from ex8.english import counted
from ex8.parts import Inputs, Task, Usage
from ex8.values.generic import Rules, differ
from ex8.values.whole import plain, sendable

MAX_SURPLUS = 8  # results that are taken from an iterator beyond those wanted, since it may never end
ROUNDING = 1e-12  # adding a step and taking it away again leaves this much, and is not a change
USAGE_FILE = "<usage "
CANNOT_CHANGE = (int, float, str, bool, type(None))


def results_of(answer: Any, task: Task, arguments: Inputs) -> list[Any] | Failure:
    """One for each of the task's outputs, or else a failure that says what came in their place."""
    if task.is_variable:
        return [answer]
    function = answer
    if task.usage:
        function = with_the_answer(task.usage, task.name, answer)
    in_order = [arguments[name] for name in task.arguments if name not in task.keyword_only]
    named = {name: arguments[name] for name in task.keyword_only}
    results = _unpacked(function(*in_order, **named), len(task.returned))
    if isinstance(results, Failure):
        return results
    return results + [arguments[name] for name in task.changes]


def plain_results(answer: Any, task: Task, arguments: Inputs) -> tuple[Any, ...]:
    """As the judge would get them. It raises if there are too many or too few."""
    results = results_of(answer, task, arguments)
    if isinstance(results, Failure):
        raise ValueError("the wrong number of results")
    return tuple(map(plain, results))


def with_the_answer(usage: Usage, name: str, answer: Any) -> Any:
    """The usage's function, in which `name` stands for this answer."""
    names = {"__name__": "usage", name: answer}
    exec(_compiled(usage), names)
    return names[usage.name]


@lru_cache(maxsize=100)
def _compiled(usage: Usage) -> CodeType:
    filename = f"{USAGE_FILE}{usage.name}>"
    linecache.cache[filename] = (0, None, usage.source.splitlines(keepends=True), filename)
    return compile(usage.source, filename, "exec")


def _unpacked(returned: Any, wanted: int) -> list[Any] | Failure:
    if wanted == 0:
        return []
    if wanted == 1:
        return [returned]
    if isinstance(returned, Iterator):
        returned = tuple(islice(returned, wanted + MAX_SURPLUS))
    if returned is None:
        return Failure("result", "None")

    is_array = (isinstance(returned, np.ndarray) and returned.ndim > 0) or type(returned).__name__ == "Series"
    if not is_array and not isinstance(returned, (tuple, list)):
        return Failure("result", f"one {type(returned).__name__}")
    if len(returned) == wanted:
        return list(returned)
    if is_array:
        return Failure("result", "one array")
    return Failure("result", counted(len(returned), "value"))


def copied(inputs: Inputs) -> Inputs:
    """A copy for a call that may change its arguments."""
    copies = dict(inputs)
    for name, value in inputs.items():
        if _is_a_simple_array(value):
            copies[name] = value.copy()
        elif not isinstance(value, CANNOT_CHANGE):
            copies[name] = copy.deepcopy(value)
    return copies


def as_it_is_now(answer: Any) -> Any:
    """A function or a class, or a variable's value in a form that later cells cannot change."""
    if callable(answer):
        return answer
    return plain(copy.copy(answer) if _is_a_simple_array(answer) else answer)


def changed_arguments(task: Task, before: Inputs, after: Inputs) -> list[str]:
    """Those that a call altered in the copy that it was given, though it may not."""
    changed = []
    for name, value in before.items():
        is_allowed = name in task.may_change or name in task.changes
        if not is_allowed and was_changed(value, after[name]):
            changed.append(name)
    return changed


def was_changed(before: Any, after: Any) -> bool:
    if isinstance(before, CANNOT_CHANGE):
        return False
    if not _is_a_simple_array(before):
        return sendable(before) != sendable(after) and differ(plain(before), plain(after), Rules(ROUNDING))
    if before.shape != after.shape:
        return True
    if before.tobytes() == after.tobytes():
        return False
    if before.dtype.kind != "f":
        return True
    is_rounding = np.abs(before - after).max() <= ROUNDING * np.abs(before).max()
    return not is_rounding


def _is_a_simple_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and not value.dtype.hasobject
