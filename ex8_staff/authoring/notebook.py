"""Turns source.ipynb into the instructor's notebook and the student's, with the labels that nbgrader needs."""

import copy
import re
from collections.abc import Mapping

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, ComputeChecksums, LockCells

from ex8.errors import Ex8Error
from ex8.parts import PartId
from ex8_staff.authoring.withholding import releasable
from ex8_staff.exercise.folder import SOURCE, ExerciseFolder

CODE_STUB = {"python": "# YOUR CODE HERE"}  # no `raise`: a stub returns zeros, so parts can be done one at a time
CHECK = re.compile(r"^grader\.check\((\d+)\)", re.MULTILINE)
LABELS = {"grade": False, "locked": False, "schema_version": 3, "solution": False, "task": False}


def source_notebook(folder: ExerciseFolder) -> NotebookNode:
    try:
        return nbformat.read(folder.path / SOURCE, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise Ex8Error(f"{folder.path / SOURCE} is not a notebook.") from None


def answer_cells(notebook: NotebookNode) -> dict[int, str]:
    """By their places from 1, the text cells with a model answer, and the question that the heading above names."""
    found, name = {}, ""
    for place, cell in ((place, cell) for place, cell in enumerate(notebook.cells, 1) if cell.cell_type == "markdown"):
        for heading in re.findall(r"(?m)^#+ (?!BEGIN|END).*", cell.source):
            name = "".join(re.findall(r"\bq\d+\b", heading)[:1])
        if "BEGIN SOLUTION" in cell.source:
            found[place] = name
    return found


def solved_notebook(folder: ExerciseFolder, points: Mapping[PartId, float]) -> NotebookNode:
    """The source with its points, its labels and its hidden tests filled in. Every handout is made from this."""
    notebook = releasable(source_notebook(folder))
    questions = answer_cells(notebook)
    for place, cell in enumerate(notebook.cells, 1):
        for number, worth in points.items():
            cell.source = cell.source.replace(f"{{points {number}}}", f"{worth:g}" if worth else "practice")
        if cell.cell_type == "code" and (check := CHECK.search(cell.source)):
            labels = {"grade": True, "grade_id": f"part{check[1]}", "locked": True, "points": points[int(check[1])]}
            cell.metadata["nbgrader"] = nbformat.from_dict(LABELS | labels)
            cell.source += f"\n### BEGIN HIDDEN TESTS\ngrader.check({check[1]}, hidden=True)\n### END HIDDEN TESTS"
        elif (name := questions.get(place, "")) in points:
            labels = {"grade": True, "solution": True, "grade_id": name, "points": points[name]}
            cell.metadata["nbgrader"] = nbformat.from_dict(LABELS | labels)
        elif "BEGIN SOLUTION" in cell.source:
            cell.metadata["nbgrader"] = nbformat.from_dict(
                LABELS | {"grade_id": cell.get("id", f"cell{place}"), "solution": True}
            )
    return notebook


def student_notebook(solved: NotebookNode) -> NotebookNode:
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
