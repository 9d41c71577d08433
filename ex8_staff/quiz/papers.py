"""Chooses three questions for each student, and writes the papers and the answer sheet."""

import random
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ex8.calling.answers import inputs_to_json
from ex8.diagnosis.example import shown_inputs
from ex8.english import clipped, listed
from ex8.errors import Ex8Error
from ex8.judging.key import Key
from ex8.judging.verdict import Grid, Verdict
from ex8.parts import Inputs
from ex8_staff.course.gradebook import Gradebook, Row
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.grading.pool import Pool
from ex8_staff.reports.folder import page_names
from ex8_staff.reports.pages import render
from ex8_staff.sandbox.protocol import Probe, Quiz, Subject
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.textfiles import hashed, write_privately

KINDS = ("shape", "value", "removal")
LINES_ON_A_PAGE, MAX_LISTING = 32, 120


@dataclass
class Section:
    """One function, with the questions on it."""

    name: str
    listing: list[str]
    shapes: str  # the call that a question on shapes is about
    tiny: list[Grid]  # the one that the others are about
    probes: list[Probe]


def write_quiz(book: Gradebook, pool: Pool) -> tuple[int, list[str]]:
    """Returns how many papers there are, and who has none."""
    rows = [row for row in book.everyone()[0] if row.entries]
    feedback, folder, seed = book.feedback(rows), book.policy.folder, book.course.get("seed")
    shaped = {name: _most_telling(folder.exercise.functions[name].draw("quiz")) for name in folder.exercise.tasks}
    papers: dict[str, list[Section]] = {}

    def paper(row: Row, sandbox: Sandbox) -> list[Section]:
        verdicts = [] if row.may_be_others else feedback[row.student.id]
        return _chosen(_offered(verdicts, folder, shaped, f"{seed} {row.student.id}", sandbox), row.student.id)

    pool.prove(folder)
    pool.run_all(paper, rows, lambda done: papers.update((row.student.id, sections) for row, sections in done))
    ready, out = (
        [(row.student, papers[row.student.id]) for row in rows if papers[row.student.id]],
        book.course.folder / "quiz",
    )
    without, title = [row.student.id for row in rows if not papers[row.student.id]], folder.exercise.title
    (out / "students").mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in (out / "students").glob("*.html"):
        old.unlink()
    names = page_names([student.id for student, _ in ready])
    for own in ready:
        (out / "students" / names[own[0].id]).write_bytes(render("quiz.html", papers=[own], title=title).encode())
    write_privately(out / "papers.html", render("quiz.html", papers=ready, title=title).encode())
    write_privately(out / "answers.html", render("quiz-answers.html", papers=ready, without=without).encode())
    return len(ready), without


def _most_telling(key: Key) -> Inputs:
    """The first case in which the most sizes differ, so that each shape can be told from the others."""

    def sizes(inputs: Inputs) -> int:
        shapes = [np.shape(value) for value in inputs.values()]
        return len(
            {*(size for shape in shapes for size in shape), *(v for v in inputs.values() if type(v) is int)} - {1}
        )

    return max((case.inputs for case in key.ordinary), key=sizes)


def _offered(
    verdicts: list[Verdict], folder: ExerciseFolder, shaped: dict[str, Inputs], seed: str, sandbox: Sandbox
) -> list[Section]:
    """For each function that was attempted, its best version."""
    exercise, sections = folder.exercise, []
    attempts = (v for v in verdicts if v.code and isinstance(v.part, int) and v.status != "not attempted")
    code = {exercise.parts[int(v.part)].function: v.code for v in sorted(attempts, key=lambda v: v.status == "passed")}
    tiny = {name: exercise.functions[name].paper_case(seed) for name in code}
    subjects = []
    for name, text in code.items():
        cases = inputs_to_json(shaped[name]), inputs_to_json(tiny[name].inputs[0])
        subjects.append(Subject(name, text, *cases, sorted(folder.stub(name)), hashed(seed)))
    sandbox.furnish(folder)
    with suppress(Ex8Error, ChildProcessError):
        for name, offer in zip(code, sandbox.ask(Quiz(subjects)).offers if subjects else [], strict=False):
            shapes = listed(
                f"`{own}` has shape {value.shape}" if isinstance(value, np.ndarray) else f"`{own}` is {value}"
                for own, value in shaped[name].items()
            )
            probes = [_bounded(probe) for probe in offer.probes[:6]] if len(offer.listing) <= MAX_LISTING else []
            sections.append(
                Section(
                    name, list(map(clipped, offer.listing[:MAX_LISTING])), shapes, shown_inputs(tiny[name], 0), probes
                )
            )
    return sections


def _bounded(probe: Probe) -> Probe:
    """Student code ran in the child that sent it."""
    answer = [[clipped(text, 40) for text in row[:6]] for row in probe.answer[:6]]
    return Probe(probe.kind, probe.line, clipped(probe.question, 500), answer)


def _chosen(sections: list[Section], student: str) -> list[Section]:
    """One question of each kind, on different lines of two functions, that fit on a page: as far as the code allows."""
    every, chance = [(section, probe) for section in sections for probe in section.probes], random.Random(student)

    def faults(three: tuple[tuple[Section, Probe], ...]) -> tuple[float, ...]:
        lengths = {section.name: len(section.listing) for section, _ in three}
        return (
            -len({probe.kind for _, probe in three}),
            max(sum(lengths.values()), LINES_ON_A_PAGE),
            -len({(section.name, probe.line) for section, probe in three}),
            abs(len(lengths) - 2),
            chance.random(),
        )

    chosen = sorted(min(combinations(every, 3), key=faults, default=()), key=lambda own: KINDS.index(own[1].kind))
    for section in sections:
        section.probes = [probe for own, probe in chosen if own is section]
    return [section for section in sections if section.probes]
