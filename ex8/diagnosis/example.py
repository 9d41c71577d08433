"""Lays out one failing case: its inputs, what was expected, and what came back."""

from dataclasses import replace
from typing import Any

import numpy as np

from ex8.judging.compare import NOT_RIGHT, matches, objection, rules_for
from ex8.judging.evidence import Evidence
from ex8.judging.key import Case, Key
from ex8.judging.verdict import Example
from ex8.parts import Array, Part, Task
from ex8.values.arrays import grid_of
from ex8.values.generic import MAX_SHOWN, Grid, NoCode, Rules, as_code, grids
from ex8.values.numbers import wrong_entries
from ex8.values.whole import plain, size_of

MAX_ENTRIES_SHOWN = 1000  # of an argument that is not one array


def example(evidence: Evidence, part: Part, index: int) -> Example | None:
    """One case as the student will see it, or None if its inputs are too large to show."""
    key = evidence.key
    case = key.cases[index]
    if key.task.is_variable or any(map(is_too_large_to_show, case.inputs.values())):
        return None

    shown = Example(_call_text(key.task, case), shown_inputs(key, index), expected=[], got=[])
    if key.task.usage:
        shown.usage = _without_imports(key.task.usage.source)
    if evidence.run.answers[index].failure:
        return shown

    results = evidence.results[index]
    has_custom_test = key.custom_test(part) is not None
    for output in part.outputs:
        if has_custom_test:
            _add_one_right_answer(shown, evidence, case, output)
        elif not matches(results[output], part, case, output):
            _add_differences(shown, evidence, case, output, rules_for(part, case))
    if has_custom_test:
        shown.remark = objection(key, part, index, results).replace(NOT_RIGHT, "")
    return shown


def is_too_large_to_show(argument: Any) -> bool:
    if isinstance(argument, np.ndarray):
        return argument.size > MAX_SHOWN
    return size_of(argument) > MAX_ENTRIES_SHOWN


def shown_inputs(key: Key, index: int) -> list[Grid]:
    """The arguments of a case, as tables."""
    shown = []
    for name, value in key.cases[index].inputs.items():
        for label, table in key.shown(name, value, index).items():
            shown += _unmarked(plain(table), label)
    return shown


def _unmarked(value: Any, name: str) -> list[Grid]:
    return grids(value, name, value, Rules())


def _call_text(task: Task, case: Case) -> str:
    arguments = []
    for name, value in case.inputs.items():
        try:
            code = as_code(plain(value))
        except NoCode:
            return ""
        arguments.append(f"{name}={code}" if name in task.keyword_only else code)
    call = f"{task.called}({', '.join(arguments)})"
    if task.usage:
        call = f"{task.usage.source}\n{call}"
    if "datetime." in call:
        call = f"import datetime\n{call}"
    return call


def _without_imports(source: str) -> str:
    lines = [line for line in source.splitlines() if not line.startswith(("import ", "from "))]
    return "\n".join(lines).strip()


def _add_one_right_answer(shown: Example, evidence: Evidence, case: Case, output: int) -> None:
    """With several right answers, an entry that differs from the solution's need not be wrong, so none is marked."""
    name = evidence.task.outputs[output]
    right = {name: case.results[output]}
    got = {name: evidence.results[case.number][output]}
    if _has_tables(evidence, case, output):
        right = evidence.key.shown(name, case.expected[output], case.number)
        got = evidence.key.shown(name, evidence.got[case.number][output], case.number)
    for label, table in right.items():
        shown.expected += _unmarked(table, f"{label} (a right answer)")
        shown.got += _unmarked(got[label], label)


def _add_differences(shown: Example, evidence: Evidence, case: Case, output: int, rules: Rules) -> None:
    name = evidence.task.outputs[output]
    if _has_tables(evidence, case, output):
        _add_tables(shown, evidence, case, output, rules)
        return
    right = case.results[output]
    got = evidence.results[case.number][output]
    for grid in grids(right, name, got, rules):
        shown.expected.append(replace(grid, marked=[]))
    shown.got += grids(got, name, right, rules)


def _has_tables(evidence: Evidence, case: Case, output: int) -> bool:
    """Whether the exercise's `show` hook can lay out both the right result and the student's."""
    expected = case.expected[output]
    got = evidence.got[case.number][output]
    return "show" in evidence.key.hooks and expected is not None and got is not None and got.shape == expected.shape


def _add_tables(shown: Example, evidence: Evidence, case: Case, output: int, rules: Rules) -> None:
    def tables(value: Array) -> dict[str, Array]:
        return evidence.key.shown(evidence.task.outputs[output], value, case.number)

    expected = case.expected[output]
    got = evidence.got[case.number][output]
    got_tables = tables(got)
    wrong_tables = tables(np.asarray(wrong_entries(expected, got, rules)))
    for label, table in tables(expected).items():
        wrong = np.asarray(wrong_tables[label], bool)
        shown.expected.append(replace(grid_of(label, np.asarray(table), wrong), marked=[]))
        shown.got.append(grid_of(label, np.asarray(got_tables[label]), wrong))
