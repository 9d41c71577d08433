"""Faults that look the same in any function: zeros, None, shapes, NaN, swapped results, changed arguments."""

from itertools import islice, permutations

import numpy as np

from ex8.diagnosis.pieces import Piece
from ex8.english import counted, listed
from ex8.judging.compare import close, objection
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Array, Part

MAX_ORDERS = 120  # all those of five results
STUB_CAUSE = "{} returns only zeros for {{where}}, as the stub does."
STUB_HINT = "If you have written it, run its cell again, and see that your results reach the names that it returns."


def changed_argument(evidence: Evidence, part: Part) -> list[Finding]:
    changes = [name for index in evidence.cases(part) for name in evidence.run.answers[index].changed]
    if not changes:
        return []
    return [
        Finding(
            "changes-argument",
            f"{evidence.task.name} changes the caller's {listed(dict.fromkeys(changes))}.",
            "An update in place alters the array that was passed in, even through a slice or a reshape of it.",
            "Operators such as -= and *=, assignment to entries, and sorting in place all write into the existing "
            "array. Build a new array from the argument, and work on that.",
        )
    ]


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """Symptoms of the results as a whole, which leave nothing more to say."""
    task, cases = evidence.task, evidence.cases(part)
    names = [task.outputs[output] for output in part.outputs]
    got = [evidence.got[index][output] for index in cases for output in part.outputs]
    if all(value is not None and not value.any() for value in got) and all(map(evidence.only_zeros, part.outputs)):
        cause = STUB_CAUSE.format(task.name)
        return [Finding("blank", cause, STUB_HINT, part.hint, where=listed(names), status="not attempted")]
    if order := _order_returned(evidence, part):
        problem = "two results are swapped" if len(order) == 2 else "results are in another order"
        cause = f"The {problem}: {task.name} returns ({', '.join(task.outputs[output] for output in order)})."
        return [Finding("swapped", cause, "The docstring gives the order that callers expect.", case=cases[0])]
    return [
        Finding(
            "returns-notebook-variable",
            f"The {name} that is returned is the notebook's variable {variable}, not one that the function computes.",
            "A name that the function never sets is looked up in the notebook. Compare the names that you set with "
            "the names that you return.",
            case=evidence.wrong(part)[0],
        )
        for name in names
        if (variable := evidence.run.echoed.get(name))
    ]


def _order_returned(evidence: Evidence, part: Part) -> tuple[int, ...] | None:
    """Which result stands in each place, if they are just mixed up."""

    def fits(order: tuple[int, ...], index: int) -> bool:
        turned = [evidence.got[index][order.index(output)] for output in range(len(order))]
        theirs, right = (
            [None if value is None else value.ndim and value.size for value in side]
            for side in (turned, evidence.key.cases[index].expected)
        )
        # Results of different sizes in each other's places give it away, whatever else is wrong.
        moved = {output: right[output] for place, output in enumerate(order) if place != output}
        by_size = theirs == right and len(set(moved.values())) == len(moved) and bool(moved.keys() & part.outputs)
        return by_size or not objection(evidence.key, part, index, turned)

    orders = islice(permutations(range(len(evidence.task.outputs))), 1, MAX_ORDERS)
    return next((order for order in orders if all(fits(order, index) for index in evidence.cases(part))), None)


def malformed(evidence: Evidence, part: Part, output: int) -> Finding | None:
    """The first of these that one result suffers from: not numbers, a wrong shape, NaN, one fixed value, rounding."""
    name, cases = evidence.task.outputs[output], evidence.cases(part)
    values = {index: evidence.got[index][output] for index in cases}
    got = {index: value for index, value in values.items() if value is not None}
    expected = {i: evidence.key.cases[i].expected[output] for i in cases}

    if bad := [index for index in cases if index not in got]:
        found = evidence.run.answers[bad[0]].values[output].found or "empty"
        cause = f"{name} is {found}, but should be {_shape(expected[bad[0]].shape)}.{evidence.only_when(bad, cases)}"
        return Finding(f"not-numbers-{name}", cause, "The docstring says what each result should be.", case=bad[0])

    if bad := [index for index in cases if got[index].shape != expected[index].shape]:
        first = Piece(evidence, cases, output, name).telling(bad)
        cause = f"{name} is {_shape(got[first].shape)}, but should be {_shape(expected[first].shape)}."
        hint = "Follow the shapes through your calculation, and see which axes each sum removes."
        if all(close(got[index].ravel(), expected[index].ravel()) for index in cases):
            hint = "The numbers themselves are right. Only their arrangement is not the one in the docstring."
        return Finding(f"shape-{name}", cause + evidence.only_when(bad, cases), hint, named=False, case=first)

    if bad := [index for index in cases if not np.isfinite(got[index]).all()]:
        hint = "Look for a division by zero, an average of nothing, or a root of a negative number."
        return Finding(
            f"nan-{name}",
            f"{name} holds NaN (not a number) or infinity.{evidence.only_when(bad, cases)}",
            hint,
            named=False,
            case=bad[0],
        )

    return None if evidence.key.own_test(part) else _fixed_or_rounded(name, got, expected)


def _fixed_or_rounded(name: str, got: dict[int, Array], expected: dict[int, Array]) -> Finding | None:
    first = next(index for index in got if not close(got[index], expected[index]))
    numbers, right_numbers = (np.concatenate([value.ravel() for value in side.values()]) for side in (got, expected))
    if numbers[0] and (numbers == numbers[0]).all():
        cause = f"{name} does not depend on the input: it is the same number in every case."
        return Finding(
            f"constant-{name}", cause, "Compute it from the arguments; marking uses many inputs.", case=first
        )
    for decimals in range(1, 8):
        near = np.abs(numbers - right_numbers).max() <= 0.501 * 10**-decimals
        if near and np.allclose(numbers, numbers.round(decimals), rtol=0, atol=1e-12):
            cause = f"{name} is rounded to {counted(decimals, 'decimal')}."
            return Finding(f"rounded-{name}", cause, "Round only what you print, never what you return.", case=first)
    return None


def _shape(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "a single number"
