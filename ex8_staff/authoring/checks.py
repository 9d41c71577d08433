"""Finds an author's mistakes before students do."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from nbformat import NotebookNode

from ex8.calling.attempt import attempt
from ex8.english import named_parts
from ex8.errors import Ex8Error
from ex8.judge import judge
from ex8.judging.compare import objection, tests_numbers
from ex8.judging.key import Case, Key, Mistake
from ex8.judging.keyfile import from_text
from ex8.judging.verdict import Verdict
from ex8.parts import Part
from ex8.values.generic import fields_of, numbers_in
from ex8.values.limits import MAX_ENTRIES
from ex8.values.whole import size_of
from ex8_staff.authoring.agreement import disagreements
from ex8_staff.authoring.notebook import solved_notebook, source_notebook, student_notebook
from ex8_staff.authoring.withholding import given_content, problems_in_source
from ex8_staff.exercise.faults import authors_fault
from ex8_staff.exercise.folder import DEFINITION, SOURCE, ExerciseFolder
from ex8_staff.exercise.imports import belongs_to
from ex8_staff.exercise.keys import key_text
from ex8_staff.exercise.snapshot import Snapshot, load_and_draw, take_snapshot
from ex8_staff.grading.marker import mark
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.work import Cell, Work
from ex8_staff.paths import BUNDLED
from ex8_staff.running.runner import Sandbox

SECONDS = 30
NEARLY_ZERO = 1e-7
DRAWS = 5  # of hidden cases, which the solution must pass
# A part's test is tried on the right results, times the first of a pair and plus the second.
DISTORTIONS = ((0, 0), (-1, -1000), (1, 0.5), (1, 1000))


def check(folder: ExerciseFolder) -> None:
    """Raises, with the author's mistakes, unless a course would accept the exercise."""
    if folder.path == BUNDLED:
        _run_stages(folder)
    else:
        with checked_copy(take_snapshot(folder.path), folder.path):
            pass


@contextmanager
def checked_copy(snapshot: Snapshot, source: Path) -> Iterator[ExerciseFolder]:
    """A temporary copy of the folder `source`. It is the copy that is checked, since that is what will mark work."""
    with tempfile.TemporaryDirectory(prefix="ex8-check-") as temporary:
        path = Path(temporary).resolve()
        snapshot.unpack(path)
        try:
            copy, opened = load_and_draw(path, snapshot.digest)
            _refuse_to_lean_on(source, [file for file in opened if not file.is_relative_to(path)])
            _run_stages(copy)
        except Ex8Error as error:
            raise Ex8Error(str(error).replace(str(path), str(source))) from None
        yield copy


def _refuse_to_lean_on(source: Path, opened: list[Path]) -> None:
    for file in sorted(opened):
        if belongs_to(source, file):
            name = file.relative_to(source).as_posix()
            raise Ex8Error(
                f"{DEFINITION} reads {name} by a path that would miss a course's copy of it. "
                f'Write Path(__file__).parent / "{name}".'
            )


def _run_stages(folder: ExerciseFolder) -> None:
    """Each stage takes the earlier ones to be sound."""
    folder.authors_config().worth(folder.exercise.marked)
    for place, path in folder.given_files.items():
        given_content(place, path)
    for stage in (_in_the_handout, _in_cases_and_tests, _in_mistakes_and_solutions, disagreements, _when_graded):
        problems = list(dict.fromkeys(stage(folder)))
        if problems:
            raise Ex8Error("\n  ".join(["The exercise is not ready:", *problems]))


def _in_the_handout(folder: ExerciseFolder) -> Iterator[str]:
    return problems_in_source(source_notebook(folder))


def _in_cases_and_tests(folder: ExerciseFolder) -> Iterator[str]:
    once = folder.exercise.draw("twice").keys
    again = folder.exercise.draw("twice").keys
    for name, key in once.items():
        cases = f"The cases of {key.task.called}{folder.exercise.functions[name].place}"
        if _entries_in(key) > MAX_ENTRIES:
            yield f"{cases} have over {MAX_ENTRIES:,} entries in their arguments and results together."
            continue
        if key.calls_text != again[name].calls_text:
            yield f"{cases} differ from run to run. Draw them from `random` alone, not from np.random."
            continue
        for part in key.task.parts:
            for case in again[name].cases:
                if part.number in case.parts:
                    yield from _in_a_parts_test(key, part, case)


def _entries_in(key: Key) -> int:
    entries = 0
    for case in key.cases:
        entries += sum(map(size_of, [*case.inputs.values(), *case.results]))
    return entries


def _in_a_parts_test(key: Key, part: Part, case: Case) -> Iterator[str]:
    """The case is from a second run of the solution, so that one with random results is caught too."""
    with authors_fault(f"Part {part.number}'s test fails on the solution's own results"):
        if objection(key, part, case.number, case.results):
            yield f"Part {part.number} refuses the solution's own results. See its test, and any randomness."
    if part.tolerance and not part.within and not key.custom_test(part) and _has_a_zero(part, case):
        yield (
            f"Part {part.number} has a case whose right result is 0, of which a share is nothing. "
            f"Allow an amount too, as in within={part.tolerance:g}."
        )
    for scale, shift in DISTORTIONS:
        with authors_fault(f"Part {part.number}'s test must cope with any numbers, such as those out of range"):
            distorted = list(case.results)
            for output in part.outputs:
                if tests_numbers(part, case, output):
                    distorted[output] = np.asarray(scale * case.expected[output] + shift)
            objection(key, part, case.number, distorted)


def _has_a_zero(part: Part, case: Case) -> bool:
    """Whether a float, or an array of them, is so near to 0 that the part's tolerance leaves no room."""
    values = [case.results[output] for output in part.outputs]
    for value in values:
        if isinstance(value, (dict, tuple)):
            values += fields_of(value).values()
            continue
        numbers = numbers_in(value)
        if numbers is not None and numbers.dtype.kind == "f" and numbers.size and abs(numbers).max() < NEARLY_ZERO:
            return True
    return False


def _in_mistakes_and_solutions(folder: ExerciseFolder) -> Iterator[str]:
    for name, key in folder.exercise.draw("mistakes").keys.items():
        for mistake in key.mistakes:
            place = folder.exercise.functions[name].place
            with authors_fault(f"The mistake {mistake.name} must return results, as the solution does", place):
                if not any(_catches(key, case, mistake) for case in key.ordinary):
                    called = key.task.called
                    yield f"No ordinary case of {called} catches the mistake {mistake.name}: it passes every part."
    yield from _failures(f"the solution in {DEFINITION}", _verdicts_on_the_solutions(folder))


def _catches(key: Key, case: Case, mistake: Mistake) -> bool:
    outputs = key.outputs_of(mistake)(case.number)
    if mistake.gives_facts:
        return not all(map(np.allclose, outputs, case.facts or ()))
    parts = [part for part in key.task.parts if part.number in case.parts]
    return any(objection(key, part, case.number, outputs) for part in parts)


def _verdicts_on_the_solutions(folder: ExerciseFolder) -> list[Verdict]:
    """On the public key, read back from its text as a student's kernel will read it, and on some hidden ones."""
    exercise = folder.exercise
    points = dict.fromkeys(exercise.parts, 1.0)
    public_text = key_text(folder)
    hidden = [exercise.draw(secrets.token_hex(8)) for _ in range(DRAWS)]
    verdicts = []
    with folder.modules.importable():  # as they are in a handout
        for drawn in (from_text(public_text), *hidden):
            for name, key in drawn.keys.items():
                run = attempt(exercise.functions[name].solution, key.task, key.inputs, SECONDS)
                verdicts += judge(key, run, list(key.task.parts), points)
    return verdicts


def _when_graded(folder: ExerciseFolder) -> Iterator[str]:
    """The source notebook must pass every part, and the handout none."""
    points = dict.fromkeys(folder.exercise.parts, 1.0)
    solved = solved_notebook(folder, dict.fromkeys(folder.exercise.marked, 1.0))
    scheme = MarkScheme(folder, points, SECONDS, secrets.token_hex(8))
    with Sandbox(confined=False) as sandbox:  # the code is the author's, and they may not be on Linux
        on_the_source = mark(_as_work(source_notebook(folder)), scheme, sandbox).verdicts
        on_the_handout = mark(_as_work(student_notebook(solved)), scheme, sandbox).verdicts
    yield from _failures(f"the solution in {SOURCE}", on_the_source)
    free = [verdict.part for verdict in on_the_handout if verdict.status == "passed"]
    if free:
        yield f"{named_parts(free)}: the stub passes every case. Add a case that it fails, or take more out of it."


def _as_work(notebook: NotebookNode) -> Work:
    cells = []
    for place, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code":
            cells.append(Cell(f"cell {place}", cell.source.rstrip()))
    return Work({SOURCE: cells})


def _failures(whose: str, verdicts: list[Verdict]) -> Iterator[str]:
    for verdict in verdicts:
        if verdict.status != "passed":
            finding = verdict.findings[0]
            advice = " If it may, name that in `may_change`." if finding.name == "changes-argument" else ""
            yield f"Part {verdict.part}: {whose} does not earn its points. {finding.cause}{advice}"
