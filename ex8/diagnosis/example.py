"""Lays out one failing case: its inputs, what was expected, and what came back."""

from typing import Any

import numpy as np

from ex8.judging.compare import NOT_RIGHT, allowed_error, differing, matches, objection
from ex8.judging.evidence import Evidence
from ex8.judging.key import Key
from ex8.judging.verdict import Example, Grid
from ex8.parts import Array, Part

MAX_SHOWN = 200  # numbers in one table


def example(evidence: Evidence, part: Part, index: int) -> Example | None:
    key, case, got = evidence.key, evidence.key.cases[index], evidence.got[index]
    if any(isinstance(value, np.ndarray) and value.size > MAX_SHOWN for value in case.inputs.values()):
        return None
    arguments = (f"np.array({v.tolist()})" if isinstance(v, np.ndarray) else repr(v) for v in case.inputs.values())
    shown = Example(f"{key.task.name}({', '.join(arguments)})", shown_inputs(key, index), [], [])
    if evidence.run.answers[index].failure:
        return shown
    has_own_test = key.own_test(part) is not None
    for output in part.outputs:
        name, expected, value = key.task.outputs[output], case.expected[output], got[output]
        if value is None or value.shape != expected.shape:
            shown.expected.append(_grid(f"{name}, shape {expected.shape}", expected))
            shown.got.append(
                _grid(f"{name}, shape {value.shape}", value)
                if value is not None
                else _grid(name, "not a number", np.True_)
            )
        elif has_own_test or not matches(value, case, output):
            wrong = differing(value, expected, allowed_error(case, output)) & (not has_own_test)
            right, theirs, marks = (key.shown(name, whole, index) for whole in (expected, value, wrong))
            shown.expected += [
                _grid(f"{label} (a right answer)" if has_own_test else label, right[label]) for label in right
            ]
            shown.got += [_grid(label, theirs[label], marks[label]) for label in right]
    shown.remark = objection(key, part, index, got).replace(NOT_RIGHT, "") if has_own_test else ""
    return shown


def shown_inputs(key: Key, index: int) -> list[Grid]:
    tables = (key.shown(*argument, index) for argument in key.cases[index].inputs.items())
    return [_grid(*table) for own in tables for table in own.items()]


def _grid(name: str, value: Any, wrong: Array | np.bool_ | None = None) -> Grid:
    marked = [] if wrong is None else np.argwhere(np.atleast_2d(wrong)).tolist()
    if not isinstance(value, (np.ndarray, np.number, float)):
        return Grid(name, [[str(value)]], marked)
    if np.ndim(value) > 2 or not 0 < np.size(value) <= MAX_SHOWN:
        return Grid(name, [["…"]])
    rows = np.atleast_2d(value).tolist()
    return Grid(name, [[x if isinstance(x, str) else f"{x + 0.0:.7g}" for x in row] for row in rows], marked)
