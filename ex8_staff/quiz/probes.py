"""In the confined child: runs a function on small inputs, and offers questions whose answers it has seen.

Student code runs beside this module, so it may import no solution, no key and nothing that stores.
"""

import ast
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from ex8.calling.answers import inputs_from_json
from ex8.calling.timelimit import TimeUp, call_within
from ex8.judging.key import bare
from ex8.lines.budget import OutOfSteps
from ex8.lines.edits import copy_with, slots
from ex8.lines.recording import Recording
from ex8.lines.source import Excerpt, parsed
from ex8.lines.watching import Step
from ex8_staff.running.messages import Errand

MAX_NUMBERS = 6  # in an answer
MAX_REMOVALS = 40  # that are tried on one function
MAX_STEPS = 3000  # of one call
CALL_SECONDS = 1
DRAWN_FROM = 3  # the first questions of a kind, because the early steps take least arithmetic
OF_EACH_KIND = 2


class Subject(Struct):
    """A function to ask about, with two cases and no right answer."""

    name: str
    code: str
    shaped: dict[str, Any]  # the inputs for questions on shapes
    tiny: dict[str, Any]  # those for the other questions
    stub: list[str]  # the lines that every student was given
    seed: str


class Probe(Struct):
    """A question on the paper, with its answer."""

    kind: Literal["shape", "value", "removal"]
    line: int
    question: str
    answer: list[list[str]]


class Offer(Struct):
    listing: list[str]
    probes: list[Probe]


class Quiz(Errand[list[Offer]]):
    """Asks for an offer on each subject."""

    subjects: list[Subject]

    def carry_out(self) -> list[Offer]:
        return [_Prober(subject).offer() for subject in self.subjects]

    def read(self, found: msgspec.Raw) -> list[Offer]:
        return msgspec.json.decode(found, type=list[Offer])


@dataclass
class _Removal:
    """A statement that has lost a piece."""

    line: int
    text: str  # what is left of it
    listing: list[str]  # the whole function, with that change


class _Prober:
    """Makes the questions on one function."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._chance = random.Random(subject.seed)
        self._imports, self._listing = _imports_and_listing(subject.code)
        self._repeated_lines: set[int] = set()

    def offer(self) -> Offer:
        shapes = self._shape_questions()
        tiny_run = self._first_values(self._listing, self._subject.tiny)
        written = {step: value for step, value in tiny_run.items() if not self._is_given(step)}
        values = self._value_questions(written)
        removals = self._removal_questions(written)
        probes = []
        for of_one_kind in (shapes, values, removals):
            probes += self._chance.sample(of_one_kind[:DRAWN_FROM], min(len(of_one_kind), OF_EACH_KIND))
        return Offer(self._listing, probes)

    def _shape_questions(self) -> list[Probe]:
        """On the student's lines before the stub's, and on tables before vectors."""
        run = self._first_values(self._listing, self._subject.shaped)
        steps = [step for step, value in run.items() if isinstance(value, np.ndarray)]
        steps.sort(key=lambda step: (self._is_given(step), -run[step].ndim, self._chance.random()))
        probes = []
        for step in steps:
            question = f"What is the shape of {self._in_words(step)}?"
            probes.append(Probe("shape", step.line, question, [[str(run[step].shape)]]))
        return probes

    def _value_questions(self, run: dict[Step, Any]) -> list[Probe]:
        probes = []
        for step, value in run.items():
            answer = _on_paper(value)
            if answer:
                probes.append(Probe("value", step.line, f"What is {self._in_words(step)}?", answer))
        return probes

    def _removal_questions(self, run: dict[Step, Any]) -> list[Probe]:
        """Only where the removal changes the value."""
        probes = []
        lines = {step.line for step in run}
        for removal in islice(_removals(self._listing, lines), MAX_REMOVALS):
            changed_run = self._first_values(removal.listing, self._subject.tiny)
            steps_before = [step for step in run if step.line == removal.line]
            steps_after = [step for step in changed_run if step.line == removal.line]
            for before, after in zip(steps_before, steps_after, strict=False):
                answer = _on_paper(changed_run[after])
                if answer and answer != _on_paper(run[before]):
                    suppose = f"Suppose that line {removal.line} lost a piece, and read `{removal.text}`."
                    question = f"{suppose} What would be {self._in_words(after)}?"
                    probes.append(Probe("removal", removal.line, question, answer))
        return probes

    def _first_values(self, listing: list[str], inputs: dict[str, Any]) -> dict[Step, Any]:
        """Call the function, and return the value of each step when it first ran."""
        recording = Recording([Excerpt("", 1, self._imports), Excerpt("listing", 1, "\n".join(listing))], {})
        with suppress(Exception, TimeUp, OutOfSteps):  # what comes before an error still stands
            arguments = inputs_from_json(inputs)
            call_within(CALL_SECONDS, partial(recording.call, self._subject.name, arguments, MAX_STEPS))
        first_values = {}
        for step, values in recording.values.items():
            if len(values) > 1:
                self._repeated_lines.add(step.line)
            if not step.is_scaffolding:
                first_values[step] = values[0]
        return first_values

    def _is_given(self, step: Step) -> bool:
        return bare(self._listing[step.line - 1]) in self._subject.stub

    def _in_words(self, step: Step) -> str:
        when = f"on line {step.line}"
        if step.line in self._repeated_lines:
            when = f"the first time that line {step.line} runs"
        if len(step.replaces) == 1:
            [variable] = step.replaces
            return f"the value that `{variable}` gets {when}"
        return f"`{step.text}` {when}"


def _imports_and_listing(code: str) -> tuple[str, list[str]]:
    """The listing has every other line, less docstrings, comments and blanks."""
    lines = code.split("\n")
    imports = []
    listing = []
    for statement in parsed(Excerpt("", 1, code)):
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            imports.append(ast.unparse(statement))
            continue
        docstring_lines: set[int] = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                docstring_lines.update(_line_numbers(node))
        for number in _line_numbers(statement):
            text = lines[number - 1].strip()
            if text and not text.startswith("#") and number not in docstring_lines:
                listing.append(lines[number - 1])
    return "\n".join(imports), listing


def _line_numbers(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _removals(listing: list[str], lines: set[int]) -> Iterator[_Removal]:
    """Each way to take one piece out of a statement that starts on one of these lines."""
    for top in parsed(Excerpt("", 1, "\n".join(listing))):
        for node in ast.walk(top):
            if isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)) and node.lineno in lines:
                yield from _removals_from(node, listing)


def _removals_from(statement: ast.stmt, listing: list[str]) -> Iterator[_Removal]:
    numbers = _line_numbers(statement)
    above = listing[: numbers[0] - 1]
    below = listing[numbers[-1] :]
    indent = listing[numbers[0] - 1][: statement.col_offset]
    blanks = [""] * (len(numbers) - 1)  # so that the lines below keep their numbers
    for slot in list(slots(statement)):
        whole = slot.get()
        shorter = _without_a_piece(whole)
        if shorter is None:
            continue
        slot.set(shorter)
        text = ast.unparse(statement)
        slot.set(whole)
        yield _Removal(numbers[0], text, [*above, indent + text, *blanks, *below])


def _without_a_piece(node: ast.AST) -> Any:
    """One side of an operation, or a call without its last keyword. None for anything else."""
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
        return node.right if isinstance(node.left, ast.Constant) else node.left
    if isinstance(node, ast.Call) and node.keywords:
        return copy_with(node, keywords=node.keywords[:-1])
    return None


def _on_paper(value: Any) -> list[list[str]]:
    """Its rows, if it is a few round numbers that are not all 0."""
    with suppress(TypeError, ValueError):
        array = np.atleast_2d(value)
        numbers = array.astype(float)
        is_few = array.size <= MAX_NUMBERS and array.ndim == 2
        is_round = np.allclose(numbers, numbers.round(2), rtol=0, atol=1e-9)
        if is_few and is_round and 0 < np.abs(numbers).max() < 1000:
            return [list(map(_written, row)) for row in array.tolist()]
    return []


def _written(entry: float) -> str:
    if isinstance(entry, bool):
        return str(entry)
    return f"{round(entry, 2) + 0:g}"  # adding 0 turns -0.0 into 0.0
