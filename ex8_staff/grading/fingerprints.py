"""A fingerprint of how an answer is wrong in one part. Answers that share it are wrong in the same way.

It is made from the results on the part's cases, so the code may be any. Where the results say too little, as with an
exception, NaN or a constant, unlike slips would look alike. Then it is made from the code itself.
"""

import ast
import hashlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ex8.judging.compare import matches, objection
from ex8.judging.evidence import Evidence
from ex8.judging.key import Key
from ex8.parts import Array, Part
from ex8.values.generic import Rules, differ, label, numbers_in
from ex8.values.others import Other
from ex8.values.tables import Table
from ex8.values.whole import plain
from ex8_staff.running.messages import Piece
from ex8_staff.textfiles import hashed

LENGTH = 16
ALL_DIGITS = 17
LARGEST_EXACT = 2**53  # of the whole numbers that a float can hold
STEP = 1e-7  # numbers count to about this share of themselves
SMALL = 2**-12  # of the largest entry. Below it the steps shrink no further, so what rounding leaves of a 0 is 0.
OFFSET = 1 / math.pi  # so that no round number lies on the border between two steps
RIGHT = "right"


@dataclass
class _Result:
    """One result on one case, taken apart."""

    layout: str  # all that is not a number: shapes, labels and text
    numbers: Array
    is_missing: bool = False

    @property
    def says_nothing(self) -> bool:
        """Whether any number of slips could have given it."""
        is_zeros = self.numbers.size > 0 and not self.numbers.any()
        return self.is_missing or is_zeros or not np.isfinite(self.numbers).all()


def of_results(evidence: Evidence, part: Part) -> str | None:
    """None if the results are right, or say too little."""
    if not evidence.failing(part):
        return None
    cases = evidence.cases(part)
    entries: list[object] = []
    for index in cases:
        answer = evidence.run.answers[index]
        failure = answer.failure
        if failure and failure.kind not in ("raised", "result"):
            return None
        entries.append((failure.error, failure.message) if failure else sorted(answer.changed))

    for output in part.outputs:
        wrong = [index for index in cases if not _is_right(evidence, part, index, output)]
        results = {index: _taken_apart(evidence.results[index][output]) for index in cases}
        mute = [index for index in wrong if results[index].says_nothing or _is_an_argument(evidence, index, output)]
        if 2 * len(mute) > len(cases) or (wrong and _is_constant(list(results.values()))):
            return None
        for index in cases:
            if index in wrong:
                entries.append(_rounded(results[index], _taken_apart(evidence.key.cases[index].results[output])))
            else:
                entries.append(RIGHT)
    return _digest(evidence.key, part, entries)


def of_code(code: list[Piece], key: Key, part: Part) -> str:
    """Comments, docstrings and spacing make no difference to it."""
    return _digest(key, part, [_bare(piece.text) for piece in code])


def of_caller(own: str, of_callees: list[str | None]) -> str:
    """For a function that calls failed ones. Without their mistakes, the same results would be a slip of its own."""
    return hashed(repr((own, of_callees)))[:LENGTH]


def has_fractions(evidence: Evidence, part: Part) -> bool:
    """Whether each of the part's outputs has any. Labels, counts and text can come out alike from unlike code."""
    for output in part.outputs:
        results = [_taken_apart(evidence.results[index][output]) for index in evidence.cases(part)]
        if not any((result.numbers % 1).any() for result in results):
            return False
    return True


def _is_right(evidence: Evidence, part: Part, index: int, output: int) -> bool:
    results = evidence.results[index]
    if evidence.key.custom_test(part):
        return not objection(evidence.key, part, index, results)
    return matches(results[output], part, evidence.key.cases[index], output)


def _is_an_argument(evidence: Evidence, index: int, output: int) -> bool:
    """Any slip that loses the work can leave the input as it was."""
    result = evidence.results[index][output]
    arguments = evidence.key.cases[index].inputs.values()
    return any(not differ(plain(argument), result, Rules()) for argument in arguments)


def _is_constant(results: list[_Result]) -> bool:
    """Whether all the cases give the same numbers, in whatever shape, or else the same text."""
    contents = {np.unique(result.numbers).tobytes() or result.layout for result in results}
    return len(results) > 1 and len(contents) == 1


def _taken_apart(value: Any) -> _Result:
    if value is None or isinstance(value, Other):
        return _Result(repr(value), np.zeros(0), is_missing=True)
    array = None if isinstance(value, Table) else numbers_in(value)
    if array is not None and array.dtype.kind == "c":
        array = np.stack([array.real, array.imag])
    if array is not None:
        return _Result(repr(array.shape), array.astype(float).ravel())
    numbers: list[float] = []
    layout = _without_numbers(label(value, ALL_DIGITS), numbers)
    return _Result(repr(layout), np.array(numbers, float))


def _without_numbers(labelled: Any, numbers: list[float]) -> Any:
    """The label, less its numbers, which are added to the list."""
    if isinstance(labelled, tuple):
        return [_without_numbers(inner, numbers) for inner in labelled]
    if isinstance(labelled, int) and abs(labelled) > LARGEST_EXACT:
        return hex(labelled)
    if isinstance(labelled, (int, float)):
        numbers.append(labelled)
        return None
    return labelled


def _rounded(result: _Result, right: _Result) -> tuple[str, int, str]:
    """The same for two results that differ only by the rounding of floats."""
    every_number = np.concatenate([result.numbers, right.numbers])
    largest = np.abs(every_number[np.isfinite(every_number)]).max(initial=0) or 1
    exponent = math.floor(math.log2(largest) + OFFSET)
    steps = np.floor(np.arcsinh(np.ldexp(result.numbers, -exponent) / SMALL) / STEP + OFFSET)
    steps[np.isnan(steps)] = np.nan  # NaN has many spellings in bytes
    return result.layout, exponent, hashlib.sha256(steps.astype("<f8").tobytes()).hexdigest()


def _digest(key: Key, part: Part, entries: list[Any]) -> str:
    """With the function's cases, so that it is another once those have changed."""
    return hashed(repr((part.task, part.number, key.calls_text, entries)))[:LENGTH]


def _bare(code: str) -> str:
    try:
        tree = ast.parse(code)
        for node in ast.walk(tree):
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and ast.get_docstring(node) is not None:
                del node.body[0]
        return ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code
