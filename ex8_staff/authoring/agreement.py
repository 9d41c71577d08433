"""Finds where an exercise's notebook and its definition disagree."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from nbformat import NotebookNode

from ex8.english import listed
from ex8_staff.authoring.notebook import CHECK, answer_cells, source_notebook
from ex8_staff.exercise.definition import Exercise
from ex8_staff.exercise.folder import DEFINITION, SOURCE, ExerciseFolder
from ex8_staff.exercise.source import definition_of

OTHER_TEST = re.compile(r"^\s*(assert|raise)\b|BEGIN SOLUTION", re.MULTILINE)
MAGIC = re.compile(r"^[%!].*", re.MULTILINE)


def disagreements(folder: ExerciseFolder) -> Iterator[str]:
    """Each part needs one check cell, each function a cell with its solution, and each question a model answer."""
    exercise = folder.exercise
    notebook = source_notebook(folder)
    questions = answer_cells(notebook)
    for name in exercise.questions:
        text_cells = list(questions.values()).count(name)
        if text_cells > 1 or (not text_cells and name not in folder.plot_cells.values()):
            yield (
                f"{SOURCE} needs a heading that names {name}, and under it one text cell with ### BEGIN SOLUTION, "
                "or a code cell with that for a plot."
            )

    times_checked: Counter[int] = Counter()
    defined: set[str] = set()
    for place, cell in enumerate(notebook.cells, 1):
        is_a_plot = place in folder.plot_cells and not _parts_checked_in(cell)
        if is_a_plot or questions.get(place) in exercise.questions:
            continue
        where = f"{SOURCE}, cell {place}"
        times_checked.update(_parts_checked_in(cell))
        yield from _in_its_checks(cell, where, exercise)
        if "BEGIN SOLUTION" in cell.source:
            defined.update(_answers_in(cell, exercise))
            yield from _in_its_solution(cell, where, exercise)

    for name in sorted(set(exercise.answers) - defined):
        yield f"{SOURCE} has no cell that defines {name}, with ### BEGIN SOLUTION and ### END SOLUTION in it."
    for number in sorted({*exercise.parts, *times_checked}):
        if number not in exercise.parts:
            yield f"{SOURCE} checks part {number}, which {DEFINITION} does not have."
        elif times_checked[number] != 1:
            yield f"{SOURCE} must have exactly one cell with grader.check({number})."


def _in_its_checks(cell: NotebookNode, where: str, exercise: Exercise) -> Iterator[str]:
    numbers = _parts_checked_in(cell)
    if not numbers:
        labels = cell.metadata.get("nbgrader", {})
        if labels.get("grade") or labels.get("task"):
            yield f"{where} is marked for grading, but we would ignore it: only grader.check(PART) earns points."
        return
    if len(numbers) > 1 or OTHER_TEST.search(cell.source):
        yield f"{where} tests more than one grader.check(PART), and we would ignore the rest. Make that a case."
    for number in numbers:
        part = exercise.parts.get(number)
        if part and not re.search(rf"grader\[{number}\] *=.*\b{part.function}\b", cell.source):
            yield f"{where} must register before it checks: grader[{number}] = {part.function}"


def _in_its_solution(cell: NotebookNode, where: str, exercise: Exercise) -> Iterator[str]:
    tasks = exercise.tasks
    if not _answers_in(cell, exercise):
        yield f"{where} asks for an answer that we would ignore: it defines none of {listed(exercise.answers)}."
    for name, arguments in _functions_in(cell).items():
        if name in tasks and arguments != tasks[name].arguments:
            in_notebook = ", ".join(arguments)
            in_definition = ", ".join(tasks[name].arguments)
            yield f"{where} has {name}({in_notebook}), but {DEFINITION} has {name}({in_definition})."


def _answers_in(cell: NotebookNode, exercise: Exercise) -> list[str]:
    return [name for name in exercise.answers if definition_of(name).search(cell.source)]


def _parts_checked_in(cell: NotebookNode) -> list[int]:
    if cell.cell_type != "code":
        return []
    return [int(number) for number in CHECK.findall(cell.source)]


def _functions_in(cell: NotebookNode) -> dict[str, tuple[str, ...]]:
    """The arguments of each function that the cell defines."""
    try:
        statements = ast.parse(MAGIC.sub("", cell.source)).body
    except SyntaxError:
        return {}
    functions = {}
    for statement in statements:
        if isinstance(statement, ast.FunctionDef):
            signature = statement.args
            arguments = signature.posonlyargs + signature.args + signature.kwonlyargs
            functions[statement.name] = tuple(argument.arg for argument in arguments)
    return functions
