"""Turns source.ipynb into the instructor's notebook and the student's, with the labels that nbgrader needs."""

import copy
import re
from collections.abc import Mapping

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, ComputeChecksums, LockCells

from ex8 import plot_answers
from ex8.errors import Ex8Error
from ex8.parts import PartId
from ex8_staff.authoring.withholding import releasable
from ex8_staff.exercise.folder import SOURCE, ExerciseFolder

CODE_STUB = {"python": plot_answers.CODE_STUB}  # no `raise`: a stub returns zeros, so parts can be done one at a time
CHECK = re.compile(r"^grader\.check\((\d+)\)", re.MULTILINE)
HEADING = re.compile(r"^#+ (?!BEGIN|END).*", re.MULTILINE)
LABELS = {"grade": False, "locked": False, "schema_version": 3, "solution": False, "task": False}

# Tags that an author may give to cells.
EARLIER = "earlier"  # text that only earlier handouts have, kept so that grading does not take it for a student's
FURTHER = "further"  # the first cell after the main path
HAND_IN = "hand-in"  # cells that move up to the end of the main path, if nothing further has points


def source_notebook(folder: ExerciseFolder) -> NotebookNode:
    """A fresh copy of source.ipynb."""
    try:
        return nbformat.read(folder.path / SOURCE, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise Ex8Error(f"{folder.path / SOURCE} is not a notebook.") from None


def answer_cells(notebook: NotebookNode) -> dict[int, str]:
    """The text cells with a model answer, by their places from 1, each with the question that its heading names."""
    found = {}
    question = ""
    for place, cell in enumerate(notebook.cells, 1):
        if cell.cell_type != "markdown":
            continue
        for heading in HEADING.findall(cell.source):
            named = re.search(r"\bq\d+\b", heading)
            question = named[0] if named else ""
        if "BEGIN SOLUTION" in cell.source:
            found[place] = question
    return found


def solved_notebook(folder: ExerciseFolder, points: Mapping[PartId, float]) -> NotebookNode:
    """The source with its points, its labels and its hidden tests filled in. Every handout is made from this."""
    notebook = releasable(source_notebook(folder))
    questions = answer_cells(notebook)
    for place, name in folder.plot_cells.items():
        if name not in questions.values():  # nbgrader gives a question's points to one cell
            questions[place] = name
    for place, cell in enumerate(notebook.cells, 1):
        cell.source = _with_points(cell.source, points)
        check = CHECK.search(cell.source)
        question = questions.get(place, "")
        if check and cell.cell_type == "code":
            part = check[1]
            _label(cell, grade=True, locked=True, grade_id=f"part{part}", points=points[int(part)])
            cell.source += f"\n### BEGIN HIDDEN TESTS\ngrader.check({part}, hidden=True)\n### END HIDDEN TESTS"
        elif question in points:
            _label(cell, grade=True, solution=True, grade_id=question, points=points[question])
        elif place in folder.plot_cells:
            _label(cell, solution=True, grade_id=f"plot{place}")
        elif "BEGIN SOLUTION" in cell.source:
            _label(cell, solution=True, grade_id=cell.get("id", f"cell{place}"))
    current = [cell for cell in notebook.cells if not _is_tagged(cell, EARLIER)]
    notebook.cells = _with_the_hand_in_placed(current)
    return notebook


def _with_the_hand_in_placed(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Students should not have to pass pages of practice to hand in, nor hand in before work that counts."""
    starts = [place for place, cell in enumerate(cells) if _is_tagged(cell, FURTHER)]
    if not starts:
        return cells
    main_path = cells[: starts[0]]
    further = cells[starts[0] :]
    if any(cell.metadata.get("nbgrader", {}).get("points") for cell in further):
        return cells
    hand_in = [cell for cell in further if _is_tagged(cell, HAND_IN)]
    practice = [cell for cell in further if not _is_tagged(cell, HAND_IN)]
    return main_path + hand_in + practice


def _is_tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def _with_points(text: str, points: Mapping[PartId, float]) -> str:
    """Fill in each {points 1}."""
    for part, worth in points.items():
        shown = f"{worth:g}" if worth else "practice"
        text = text.replace(f"{{points {part}}}", shown)
    return text


def _label(cell: NotebookNode, **labels: object) -> None:
    cell.metadata["nbgrader"] = nbformat.from_dict(LABELS | labels)


def student_notebook(solved: NotebookNode) -> NotebookNode:
    """A copy of the solved notebook, with stubs for its solutions and without its hidden tests."""
    notebook = copy.deepcopy(solved)
    steps = (LockCells(), ClearSolutions(code_stub=CODE_STUB), ClearHiddenTests(), ComputeChecksums())
    try:
        for step in steps:
            notebook, _ = step.preprocess(notebook, {})
    except RuntimeError as error:
        raise Ex8Error(f"{SOURCE}: {error}.") from None
    return notebook


def notebook_text(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"
