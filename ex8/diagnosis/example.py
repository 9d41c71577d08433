"""Lays out one failing case: its inputs, what was expected, and what came back."""

import numpy as np

from ex8.compare import F1_TOLERANCE, Results, allowed_error, cuts, differing, matches
from ex8.diagnosis.evidence import Evidence
from ex8.key import Case
from ex8.parts import COFI, THRESHOLD, Array, Inputs, Part, blocks
from ex8.verdict import Example, Grid
from ex8.words import counted

MAX_SHOWN = 200  # numbers in one argument, or in a result that has the wrong shape


def example(evidence: Evidence, part: Part, index: int) -> Example | None:
    case, got = evidence.key.cases[index], evidence.got[index]
    if any(np.size(value) > MAX_SHOWN for value in case.inputs.values()):
        return None
    arguments = (f"np.array({v.tolist()})" if isinstance(v, np.ndarray) else repr(v) for v in case.inputs.values())
    call = f"{part.task.name}({', '.join(arguments)})"
    shown = Example(call, [_grid(name, value) for name, value in _readable(part, case.inputs).items()], [], [])
    if evidence.run.answers[index].failure:
        return shown
    if part.task is THRESHOLD:
        return _threshold(shown, case, got)
    for output in part.outputs:
        name, expected, value = part.task.outputs[output], case.expected[output], got[output]
        if matches(value, case, output):
            continue
        if value is None or value.shape != expected.shape:
            shown.expected.append(_grid(f"{name}, shape {expected.shape}", expected))
            shown.got.append(_misshapen(name, value))
            continue
        wrong = differing(value, expected, allowed_error(case, output))
        pieces = [(name, expected, value, wrong)]
        if name == "grad":
            names = ("X_grad", "Theta_grad")
            pieces = list(zip(names, *(blocks(whole, case.inputs) for whole in (expected, value, wrong)), strict=True))
        for label, theirs, mine, marked in pieces:
            shown.expected.append(_grid(label, theirs))
            shown.got.append(_grid(label, mine, marked))
    return shown


def _readable(part: Part, inputs: Inputs) -> Inputs:
    if part.task is not COFI:
        return inputs
    X, Theta = blocks(inputs["params"], inputs)
    return {"X": X, "Theta": Theta, "Y": inputs["Y"], "R": inputs["R"], "lambda_": inputs["lambda_"]}


def _threshold(shown: Example, case: Case, got: Results) -> Example:
    (scores, allowed), pval, (epsilon, score) = case.expected, case.inputs["pval"], got
    best = int(np.argmax(allowed))
    low, high = np.sort(pval)[best - 1 : best + 1]
    shown.expected = [Grid("bestEpsilon", [[f"between {low:.4g} and {high:.4g}"]]), _grid("bestF1", scores[best])]
    if epsilon is None or score is None or epsilon.shape or score.shape:
        shown.got = [_misshapen("bestEpsilon", epsilon), _misshapen("bestF1", score)]
        return shown
    made = cuts(pval, epsilon)
    shown.got = [
        _grid("bestEpsilon", epsilon, ~allowed[made].any()),
        _grid("bestF1", score, differing(score, scores[best], F1_TOLERANCE)),
    ]
    shown.remark = f"Your epsilon flags {counted(made[0], 'example')}, for a true F1 of {scores[made[0]]:.4g}."
    return shown


def _misshapen(name: str, value: Array | None) -> Grid:
    if value is None:
        return Grid(name, [["not a number"]], [[0, 0]])
    label = f"{name}, shape {value.shape}"
    return _grid(label, value) if value.ndim <= 2 and value.size <= MAX_SHOWN else Grid(label, [["…"]])


def _grid(name: str, value: Array, wrong: Array | np.bool_ | None = None) -> Grid:
    rows = [[f"{number + 0.0:.7g}" for number in row] for row in np.atleast_2d(value).tolist()]
    return Grid(name, rows, [] if wrong is None else np.argwhere(np.atleast_2d(wrong)).tolist())
