"""Finds an author's mistakes before students do."""

import ast
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from nbformat import NotebookNode

from ex8.calling.attempt import attempt
from ex8.english import listed, named_parts
from ex8.errors import Ex8Error
from ex8.judge import judge
from ex8.judging.compare import objection
from ex8.judging.key import Key, Mistake
from ex8.judging.keyfile import from_text
from ex8.judging.verdict import Verdict
from ex8_staff.authoring.notebook import CHECK, answer_cells, solved_notebook, source_notebook, student_notebook
from ex8_staff.authoring.withholding import given_content, problems_in_source
from ex8_staff.exercise.definition import authors_fault
from ex8_staff.exercise.folder import DEFINITION, SOURCE, ExerciseFolder
from ex8_staff.exercise.imports import belongs_to
from ex8_staff.exercise.keys import key_text
from ex8_staff.exercise.snapshot import Snapshot, load_and_draw, take_snapshot
from ex8_staff.grading.marker import mark
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.work import Cell, Work
from ex8_staff.paths import BUNDLED
from ex8_staff.sandbox.runner import Sandbox

SECONDS = 30
DRAWS = 5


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
    folder.own_config().worth(folder.exercise.marked)
    for place, path in folder.given_files.items():
        given_content(place, path)
    for stage in (_in_the_handout, _in_cases_and_tests, _in_the_definition, _in_the_notebook, _when_graded):
        if problems := list(dict.fromkeys(stage(folder))):
            raise Ex8Error("\n  ".join(["The exercise is not ready:", *problems]))


def _in_the_handout(folder: ExerciseFolder) -> Iterator[str]:
    return problems_in_source(source_notebook(folder))


def _in_cases_and_tests(folder: ExerciseFolder) -> Iterator[str]:
    once, again = (folder.exercise.draw("twice").keys for _ in range(2))
    for name, key in once.items():
        if key.calls_text != again[name].calls_text:
            yield f"The cases of {name} differ from run to run. Draw them from `random` alone, not from np.random."
            continue
        for part, case in ((part, case) for part in key.task.parts for case in key.cases if part.number in case.parts):
            with authors_fault(f"Part {part.number}'s test fails on the solution's own results"):
                if objection(key, part, case.number, again[name].cases[case.number].expected):
                    yield f"Part {part.number} refuses the solution's own results. See its test, and any randomness."
            for scale, shift in ((0, 0), (-1, -1000), (1, 0.5), (1, 1000)):
                with authors_fault(f"Part {part.number}'s test must cope with any numbers, such as those out of range"):
                    objection(key, part, case.number, [np.asarray(scale * right + shift) for right in case.expected])


def _in_the_definition(folder: ExerciseFolder) -> Iterator[str]:
    exercise, points = folder.exercise, dict.fromkeys(folder.exercise.parts, 1.0)
    for name, key in exercise.draw("mistakes").keys.items():
        for mistake in key.mistakes:
            with authors_fault(f"The mistake {mistake.name} must return results, as the solution does"):
                if not _is_caught(key, mistake):
                    yield f"No ordinary case of {name} catches the mistake {mistake.name}: it passes every part."
    # The public key is read back from its text, as a student's kernel will read it.
    public, hidden = key_text(folder), [exercise.draw(secrets.token_hex(8)) for _ in range(DRAWS)]
    failures: list[str] = []
    with folder.modules.importable():  # as they are in a handout
        for drawn in (from_text(public), *hidden):
            for name, key in drawn.keys.items():
                run = attempt(exercise.functions[name].solution, key.task, key.inputs, SECONDS)
                failures += _failures(f"the solution in {DEFINITION}", judge(key, run, list(key.task.parts), points))
    yield from failures


def _is_caught(key: Key, mistake: Mistake) -> bool:
    for case in key.ordinary:
        outputs = key.outputs_of(mistake)(case.number)
        if mistake.gives_facts:
            if not all(map(np.allclose, outputs, case.facts or ())):
                return True
        elif any(objection(key, part, case.number, outputs) for part in key.task.parts if part.number in case.parts):
            return True
    return False


def _in_the_notebook(folder: ExerciseFolder) -> Iterator[str]:
    tasks, parts = folder.exercise.tasks, folder.exercise.parts
    checked: list[int] = []
    defined: set[str] = set()
    asked = answer_cells(notebook := source_notebook(folder))
    for name in (name for name in folder.exercise.questions if list(asked.values()).count(name) != 1):
        yield f"{SOURCE} needs a heading that names {name}, and under it one text cell with ### BEGIN SOLUTION."
    for place, cell in enumerate(notebook.cells, 1):
        if asked.get(place) in folder.exercise.questions:
            continue
        where, labels = f"{SOURCE}, cell {place}", cell.metadata.get("nbgrader", {})
        checks = list(map(int, CHECK.findall(cell.source))) if cell.cell_type == "code" else []
        checked += checks
        if not checks and (labels.get("grade") or labels.get("task")):
            yield f"{where} is marked for grading, but we would ignore it: only grader.check(PART) earns points."
        if len(checks) > 1 or (checks and re.search(r"^\s*(assert|raise)\b|BEGIN SOLUTION", cell.source, re.M)):
            yield f"{where} tests more than one grader.check(PART), and we would ignore the rest. Make that a case."
        for number in (number for number in checks if number in parts):
            if not re.search(rf"grader\[{number}\] *=.*\b{parts[number].function}\b", cell.source):
                yield f"{where} must register before it checks: grader[{number}] = {parts[number].function}"
        if "BEGIN SOLUTION" in cell.source:
            found = {name: arguments for name, arguments in _functions_in(cell).items() if name in tasks}
            defined |= found.keys()
            if not found:
                yield f"{where} asks for an answer that we would ignore: it defines none of {listed(tasks)}."
            for name in (name for name, arguments in found.items() if arguments != tasks[name].arguments):
                theirs, ours = ", ".join(found[name]), ", ".join(tasks[name].arguments)
                yield f"{where} has {name}({theirs}), but {DEFINITION} has {name}({ours})."
    for name in tasks.keys() - defined:
        yield f"{SOURCE} has no cell that defines {name}, with ### BEGIN SOLUTION and ### END SOLUTION in it."
    for number in sorted({*parts, *checked}):
        if number not in parts:
            yield f"{SOURCE} checks part {number}, which {DEFINITION} does not have."
        elif checked.count(number) != 1:
            yield f"{SOURCE} must have exactly one cell with grader.check({number})."


def _functions_in(cell: NotebookNode) -> dict[str, tuple[str, ...]]:
    with suppress(SyntaxError):
        nodes = ast.parse(re.sub(r"(?m)^[%!].*", "", cell.source)).body
        return {node.name: tuple(a.arg for a in node.args.args) for node in nodes if isinstance(node, ast.FunctionDef)}
    return {}


def _when_graded(folder: ExerciseFolder) -> Iterator[str]:
    points = dict.fromkeys(folder.exercise.parts, 1.0)
    solved = solved_notebook(folder, dict.fromkeys(folder.exercise.marked, 1.0))
    scheme = MarkScheme(folder, points, SECONDS, secrets.token_hex(8))
    with Sandbox(confined=False) as sandbox:  # it is the author's own code, and they may not be on Linux

        def graded(notebook: NotebookNode) -> list[Verdict]:
            code = [(n, cell.source.rstrip()) for n, cell in enumerate(notebook.cells, 1) if cell.cell_type == "code"]
            return mark(Work({SOURCE: [Cell(f"cell {n}", source) for n, source in code]}), scheme, sandbox).verdicts

        yield from _failures(f"the solution in {SOURCE}", graded(source_notebook(folder)))
        if free := [verdict.part for verdict in graded(student_notebook(solved)) if verdict.status == "passed"]:
            yield f"{named_parts(free)}: the stub passes every case. Add a case that it fails, or take more out of it."


def _failures(whose: str, verdicts: list[Verdict]) -> Iterator[str]:
    for verdict in (verdict for verdict in verdicts if verdict.status != "passed"):
        yield f"Part {verdict.part}: {whose} does not earn its points. {verdict.findings[0].cause}"
