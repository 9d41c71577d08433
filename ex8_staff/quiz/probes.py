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
from ex8.judging.stubs import bare
from ex8.lines.budget import OutOfSteps
from ex8.lines.edits import copy_with, slots
from ex8.lines.recording import Recording
from ex8.lines.source import Excerpt, parsed
from ex8.lines.watching import Step
from ex8.parts import Inputs
from ex8_staff.quiz import by_hand
from ex8_staff.quiz.listing import USUAL_IMPORT, line_numbers, listing_of
from ex8_staff.running.messages import Errand

MAX_REMOVALS = 40  # that are tried on one function
MAX_STEPS = 3000  # of one call
MAX_STEPS_BY_HAND = 150  # operations, from the start of the call to the one that is asked about
CALL_SECONDS = 1
DRAWN_FROM = 3  # the first questions of a kind, because the early steps take least arithmetic
OF_EACH_KIND = 2


class Subject(Struct):
    """A function to ask about, with two cases and no right answer."""

    name: str
    code: str
    shaped: dict[str, Any]  # the inputs for questions on shapes
    tiny: dict[str, Any] | None  # those for the other questions. None if the paper cannot print them.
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
    """Makes the questions on one function. Each can be answered from the paper alone, and none by copying."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._chance = random.Random(subject.seed)
        self._listing = listing_of(subject.code)
        self._repeated_lines: set[int] = set()

    def offer(self) -> Offer:
        kinds = [self._shape_questions(inputs_from_json(self._subject.shaped))]
        if self._subject.tiny is not None:
            tiny = inputs_from_json(self._subject.tiny)
            run = self._worked_by_hand(self._listing, tiny)
            kinds += [self._value_questions(run, tiny), self._removal_questions(run, tiny)]
        probes = []
        for of_one_kind in kinds:
            probes += self._chance.sample(of_one_kind[:DRAWN_FROM], min(len(of_one_kind), OF_EACH_KIND))
        return Offer(self._listing, probes)

    def _shape_questions(self, inputs: Inputs) -> list[Probe]:
        """On tables before vectors. The paper gives only the inputs' shapes, so their numbers must not matter."""
        recording = _recording(self._listing, in_detail=False)
        run = self._first_values(recording, inputs, MAX_STEPS)
        other_runs = [self._first_values(recording, _filled(inputs, entry), MAX_STEPS) for entry in (0, 1)]
        steps = []
        for step, value in run.items():
            if not isinstance(value, np.ndarray) or by_hand.is_a_blank(value):
                continue
            other_shapes = {getattr(other[step], "shape", None) for other in other_runs if step in other}
            if other_shapes == {value.shape} and self._is_worth_asking(step, value, inputs):
                steps.append(step)
        steps.sort(key=lambda step: (-run[step].ndim, self._chance.random()))
        probes = []
        for step in steps:
            question = f"What is the shape of {self._in_words(step)}?"
            probes.append(Probe("shape", step.line, question, [[str(run[step].shape)]]))
        return probes

    def _value_questions(self, run: dict[Step, Any], inputs: Inputs) -> list[Probe]:
        probes = []
        for step, value in run.items():
            answer = by_hand.on_paper(value)
            if answer and self._is_worth_asking(step, value, inputs):
                probes.append(Probe("value", step.line, f"What is {self._in_words(step)}?", answer))
        return probes

    def _removal_questions(self, run: dict[Step, Any], inputs: Inputs) -> list[Probe]:
        """Only where the removal changes the value."""
        probes: list[Probe] = []
        lines = {step.line for step in run if not self._is_given(step)}
        for removal in islice(_removals(self._listing, lines), MAX_REMOVALS):
            if len(probes) >= DRAWN_FROM:
                break
            changed_run = self._worked_by_hand(removal.listing, inputs)
            steps_before = [step for step in run if step.line == removal.line]
            steps_after = [step for step in changed_run if step.line == removal.line]
            for before, after in zip(steps_before, steps_after, strict=False):
                answer = by_hand.on_paper(changed_run[after])
                has_changed = answer and answer != by_hand.on_paper(run[before])
                if has_changed and self._is_worth_asking(after, changed_run[after], inputs):
                    suppose = f"Suppose that line {removal.line} lost a piece, and read `{removal.text}`."
                    question = f"{suppose} What would be {self._in_words(after)}?"
                    probes.append(Probe("removal", removal.line, question, answer))
        return probes

    def _worked_by_hand(self, listing: list[str], inputs: Inputs) -> dict[Step, Any]:
        """The first value of each statement, as far into the call as a student can follow with a pen."""
        recording = _recording(listing, in_detail=True)
        run = self._first_values(recording, inputs, MAX_STEPS_BY_HAND)
        again = self._first_values(recording, inputs, 2 * MAX_STEPS_BY_HAND)  # longer, to see which lines repeat
        followed = {}
        for step, value in run.items():
            if step.is_scaffolding:  # a loop may go over a long grid, of which only the first point is needed
                continue
            is_random = repr(value) != repr(again.get(step))
            if is_random or by_hand.is_too_much_work(value):
                break
            if step.text:  # the pieces of a statement have none
                followed[step] = value
        return followed

    def _first_values(self, recording: Recording, inputs: Inputs, steps: int) -> dict[Step, Any]:
        """Call the function, and return the value of each step when it first ran, in that order."""
        with suppress(Exception, TimeUp, OutOfSteps):  # what comes before an error still stands
            call_within(CALL_SECONDS, partial(recording.call, self._subject.name, inputs, steps))
        first_values = {}
        for step, values in recording.values.items():
            if len(values) > 1 and step.text:
                self._repeated_lines.add(step.line)
            first_values[step] = values[0]
        return first_values

    def _is_worth_asking(self, step: Step, value: Any, inputs: Inputs) -> bool:
        """Whether the student wrote it, and it works something out."""
        if step.is_scaffolding or self._is_given(step) or by_hand.is_only_a_look_up(step.text):
            return False
        return not by_hand.is_in_the_inputs(value, inputs)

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


def _recording(listing: list[str], in_detail: bool) -> Recording:
    return Recording([Excerpt("", 1, USUAL_IMPORT), Excerpt("listing", 1, "\n".join(listing))], {}, in_detail)


def _filled(inputs: Inputs, entry: int) -> Inputs:
    """With arrays of the same shapes, that hold only this entry."""
    filled = dict(inputs)
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            filled[name] = np.full_like(value, entry)
    return filled


def _removals(listing: list[str], lines: set[int]) -> Iterator[_Removal]:
    """Each way to take one piece out of a statement that starts on one of these lines."""
    for top in parsed(Excerpt("", 1, "\n".join(listing))):
        for node in ast.walk(top):
            if isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)) and node.lineno in lines:
                yield from _removals_from(node, listing)


def _removals_from(statement: ast.stmt, listing: list[str]) -> Iterator[_Removal]:
    numbers = line_numbers(statement)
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
