"""Makes the questions that one student's code allows, by running it in the sandbox."""

from dataclasses import dataclass

import numpy as np

from ex8.calling.answers import inputs_to_json
from ex8.diagnosis.example import is_too_large_to_show, shown_inputs
from ex8.english import clipped, listed
from ex8.errors import Ex8Error
from ex8.judging.key import Key
from ex8.judging.verdict import Verdict
from ex8.parts import Inputs
from ex8.values.generic import Grid
from ex8.values.whole import as_floats
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.quiz.probes import Probe, Quiz, Subject
from ex8_staff.running.runner import Sandbox
from ex8_staff.textfiles import hashed

MAX_LISTING = 120  # lines of one function
MAX_QUESTIONS = 6  # on one function
MAX_QUESTION_LENGTH = 500
MAX_ANSWER_SIZE = 6  # rows, and columns
MAX_CELL_LENGTH = 40


@dataclass
class Section:
    """One function, with the questions on it."""

    name: str
    listing: list[str]
    shapes: str  # the call that a question on shapes is about
    tiny: list[Grid]  # the call that the other questions are about
    probes: list[Probe]  # the questions, with their answers


def inputs_for_shape_questions(folder: ExerciseFolder) -> dict[str, Inputs]:
    """For each function, the first case in which the most sizes differ, so that its shapes can be told apart.

    Raises if the exercise has no function to ask about.
    """
    inputs = {}
    for function, task in folder.exercise.tasks.items():
        key = folder.exercise.functions[function].draw("quiz")
        cases = [case.inputs for case in key.ordinary if all(map(_fits_on_paper, case.inputs.values()))]
        if cases and not (task.usage or task.is_variable or task.keyword_only):
            inputs[function] = max(cases, key=_count_different_sizes)
    if not inputs:
        raise Ex8Error(f"A paper check asks only about functions of numbers, and {folder.exercise.name} has none.")
    return inputs


def _fits_on_paper(argument: object) -> bool:
    """The questions are on shapes and on arithmetic, so they are asked only of functions of numbers and words."""
    return isinstance(argument, str) or as_floats(argument) is not None


def _count_different_sizes(inputs: Inputs) -> int:
    sizes: set[int] = set()
    for value in inputs.values():
        sizes.update(np.shape(value))
        if type(value) is int:
            sizes.add(value)
    sizes.discard(1)
    return len(sizes)


def possible_questions(
    verdicts: list[Verdict], folder: ExerciseFolder, shape_inputs: dict[str, Inputs], seed: str, sandbox: Sandbox
) -> list[Section]:
    """A section for each function that was attempted. There are none if the student's code cannot be run."""
    subjects = []
    tiny_calls = {}
    for function, code in _best_code(verdicts, folder).items():
        if function not in shape_inputs:
            continue
        paper_case = folder.exercise.functions[function].paper_case(seed)
        # As the function gets them. The exercise's way to show them may not be how the student's code reads them.
        tiny_calls[function] = shown_inputs(Key(paper_case.task, paper_case.cases, hooks={}), 0)
        tiny_case = None
        if not any(map(is_too_large_to_show, paper_case.inputs[0].values())):
            tiny_case = inputs_to_json(paper_case.inputs[0])
        shape_case = inputs_to_json(shape_inputs[function])
        stub_lines = sorted(folder.notebook.stub(function))
        subjects.append(Subject(function, code, shape_case, tiny_case, stub_lines, hashed(seed)))
    if not subjects:
        return []

    sandbox.furnish(folder)
    try:
        offers = sandbox.ask(Quiz(subjects)) or []
    except (Ex8Error, ChildProcessError):
        return []

    sections = []
    for function, offer in zip(tiny_calls, offers, strict=False):
        listing = [clipped(line) for line in offer.listing[:MAX_LISTING]]
        probes = []
        if listing == offer.listing:  # what is cut short cannot be asked about
            probes = [_bounded(probe) for probe in offer.probes[:MAX_QUESTIONS]]
        shapes = _shapes_in_words(shape_inputs[function])
        sections.append(Section(function, listing, shapes, tiny_calls[function], probes))
    return sections


def _best_code(verdicts: list[Verdict], folder: ExerciseFolder) -> dict[str, str]:
    """By function. One may serve several parts, and then the code of a part that passed is preferred."""
    code = {}
    passed_last = sorted(verdicts, key=lambda verdict: verdict.status == "passed")
    for verdict in passed_last:
        if verdict.code and isinstance(verdict.part, int) and verdict.status != "not attempted":
            function = folder.exercise.parts[verdict.part].task
            code[function] = verdict.code
    return code


def _shapes_in_words(inputs: Inputs) -> str:
    phrases = []
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            phrases.append(f"`{name}` has shape {value.shape}")
        else:
            phrases.append(f"`{name}` is {value}")
    return listed(phrases)


def _bounded(probe: Probe) -> Probe:
    """Cut to a printable size. It came from a process that ran student code, so it could hold anything."""
    answer = []
    for row in probe.answer[:MAX_ANSWER_SIZE]:
        answer.append([clipped(cell, MAX_CELL_LENGTH) for cell in row[:MAX_ANSWER_SIZE]])
    return Probe(probe.kind, probe.line, clipped(probe.question, MAX_QUESTION_LENGTH), answer)
