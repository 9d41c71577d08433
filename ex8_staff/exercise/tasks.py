"""Makes a Task of what an author wrote, or says what is wrong with that."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ex8.english import listed
from ex8.judging.key import Hook
from ex8.parts import Task, Usage

Names = str | Sequence[str]  # one or many


def function_task(function: Hook, returns: Names, may_change: Names, changes: Names) -> Task:
    """For a function that is called with each case's arguments."""
    if inspect.isclass(function):
        name = function.__name__
        raise ValueError(f"a class is marked through lines that use it: write them under @exercise.usage({name}, …)")
    if not inspect.isfunction(inspect.unwrap(function)) or not function.__name__.isidentifier():
        raise ValueError("this must decorate a `def`")
    parameters = inspect.signature(function).parameters.values()
    if any(one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD) for one in parameters):
        raise ValueError(f"{function.__name__} takes * or ** arguments, so mark it through an @exercise.usage")

    task = Task(
        function.__name__,
        arguments=tuple(one.name for one in parameters),
        outputs=as_tuple(returns) + as_tuple(changes),
        keyword_only=tuple(one.name for one in parameters if one.kind == one.KEYWORD_ONLY),
        may_change=as_tuple(may_change),
        changes=as_tuple(changes),
    )
    _check_names(task)
    return task


def usage_task(answer: Any, lines: Hook, returns: Names, may_change: Names, changes: Names) -> Task:
    """For a class or a function that is marked through these lines. Their source is added once all is loaded."""
    name = getattr(answer, "__name__", "")
    if not callable(answer) or not name.isidentifier():
        raise ValueError('a usage is of a class or a function, as in @exercise.usage(Scaler, returns="scaled")')
    task = function_task(lines, returns, may_change, changes)
    if task.name == name:
        raise ValueError(f"the lines that use {name} need a name of their own")
    return replace(task, name=name, usage=Usage(task.name))


def variable_task(name: str) -> Task:
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError('a variable has a name and its right value, as in exercise.variable("total", 42)')
    return Task(name, (), (name,), is_variable=True)


def as_tuple(names: Names) -> tuple[str, ...]:
    if isinstance(names, str):
        return (names,)
    return tuple(names)


def _check_names(task: Task) -> None:
    unknown = {*task.may_change, *task.changes} - set(task.arguments)
    if unknown:
        raise ValueError(f"{task.name} has no argument {listed(sorted(unknown))}")
    if not task.outputs:
        raise ValueError(f'name the results of {task.name}, as in returns="J", or the argument that it `changes`')
    if len(set(task.outputs)) < len(task.outputs):
        raise ValueError(f"{task.name} has one name twice in `returns` and `changes`")
