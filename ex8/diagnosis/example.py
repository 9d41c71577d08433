"""Lays out one failing case: its inputs, what was expected, and what came back."""

from typing import Any

import numpy as np

from ex8.judging.compare import NOT_RIGHT, allowed_error, differing, matches, objection
from ex8.judging.evidence import Evidence
from ex8.judging.key import Case, Key
from ex8.judging.verdict import Example, Grid
from ex8.parts import Array, Part

MAX_SHOWN = 200  # numbers in one table


def example(evidence: Evidence, part: Part, index: int) -> Example | None:
    """One case as the student will see it, or None if its inputs are too large to show."""
    key = evidence.key
    case = key.cases[index]
    for value in case.inputs.values():
        if isinstance(value, np.ndarray) and value.size > MAX_SHOWN:
            return None

    shown = Example(call=_call_text(key, case), inputs=shown_inputs(key, index), expected=[], got=[])
    if evidence.run.answers[index].failure:
        return shown

    results = evidence.got[index]
    has_custom_test = key.custom_test(part) is not None
    for output in part.outputs:
        got = results[output]
        expected = case.expected[output]
        if got is None or got.shape != expected.shape:
            _add_shapes(shown, key.task.outputs[output], expected, got)
        elif has_custom_test:
            _add_one_right_answer(shown, key, case, output, got)
        elif not matches(got, case, output):
            _add_differences(shown, key, case, output, got)
    if has_custom_test:
        shown.remark = objection(key, part, index, results).replace(NOT_RIGHT, "")
    return shown


def shown_inputs(key: Key, index: int) -> list[Grid]:
    """The arguments of a case, as tables."""
    grids = []
    for name, value in key.cases[index].inputs.items():
        for label, table in key.shown(name, value, index).items():
            grids.append(_grid(label, table))
    return grids


def _call_text(key: Key, case: Case) -> str:
    arguments = []
    for value in case.inputs.values():
        if isinstance(value, np.ndarray):
            arguments.append(f"np.array({value.tolist()})")
        else:
            arguments.append(repr(value))
    return f"{key.task.name}({', '.join(arguments)})"


def _add_shapes(shown: Example, name: str, expected: Array, got: Array | None) -> None:
    """For a result that cannot be compared entry by entry."""
    shown.expected.append(_grid(f"{name}, shape {expected.shape}", expected))
    if got is None:
        shown.got.append(Grid(name, [["not a number"]], marked=[[0, 0]]))
    else:
        shown.got.append(_grid(f"{name}, shape {got.shape}", got))


def _add_one_right_answer(shown: Example, key: Key, case: Case, output: int, got: Array) -> None:
    """With several right answers, an entry that differs from the solution's need not be wrong, so none is marked."""
    name = key.task.outputs[output]
    got_tables = key.shown(name, got, case.number)
    for label, table in key.shown(name, case.expected[output], case.number).items():
        shown.expected.append(_grid(f"{label} (a right answer)", table))
        shown.got.append(_grid(label, got_tables[label]))


def _add_differences(shown: Example, key: Key, case: Case, output: int, got: Array) -> None:
    name = key.task.outputs[output]
    expected = case.expected[output]
    wrong = differing(got, expected, allowed_error(case, output))
    got_tables = key.shown(name, got, case.number)
    wrong_tables = key.shown(name, wrong, case.number)
    for label, table in key.shown(name, expected, case.number).items():
        shown.expected.append(_grid(label, table))
        shown.got.append(_grid(label, got_tables[label], wrong_tables[label]))


def _grid(name: str, value: Any, wrong: Array | None = None) -> Grid:
    """`wrong` is True at the entries to mark."""
    marked = []
    if wrong is not None:
        marked = np.argwhere(np.atleast_2d(wrong)).tolist()
    if not isinstance(value, (np.ndarray, np.number, float)):
        return Grid(name, [[str(value)]], marked)
    if np.ndim(value) > 2 or not 0 < np.size(value) <= MAX_SHOWN:
        return Grid(name, [["…"]])
    rows = []
    for row in np.atleast_2d(value).tolist():
        rows.append([_entry_text(entry) for entry in row])
    return Grid(name, rows, marked)


def _entry_text(entry: str | float) -> str:
    if isinstance(entry, str):
        return entry
    return f"{entry + 0.0:.7g}"  # adding 0.0 turns -0.0 into 0.0
