"""Turns source.ipynb into the instructor's notebook and the student's."""

import copy

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions, ComputeChecksums, LockCells

from ex8.parts import PARTS
from ex8_staff.paths import SOURCE

CODE_STUB = {"python": "# YOUR CODE HERE"}  # no `raise`: a stub returns zeros, so parts can be done one at a time


def solved_notebook(points: dict[int, float]) -> NotebookNode:
    """The source with its points and its hidden tests filled in."""
    notebook: NotebookNode = nbformat.read(SOURCE, as_version=4)
    for cell in notebook.cells:
        for number in PARTS:
            cell.source = cell.source.replace(f"{{points {number}}}", f"{points[number]:g}")
            if cell.metadata.get("nbgrader", {}).get("grade_id") == f"part{number}":
                cell.metadata.nbgrader.points = points[number]
                cell.source += f"\n### BEGIN HIDDEN TESTS\ngrader.check({number}, hidden=True)\n### END HIDDEN TESTS"
    return notebook


def student_notebook(solved: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(solved)
    for step in (
        LockCells(),
        ClearSolutions(code_stub=CODE_STUB),
        ClearOutput(),
        ClearHiddenTests(),
        ComputeChecksums(),
    ):
        notebook, _ = step.preprocess(notebook, {})
    return notebook


def notebook_text(notebook: NotebookNode) -> str:
    return f"{nbformat.writes(notebook)}\n"
