"""Turns source.ipynb into the instructor's notebook and the student's."""

import copy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions, ComputeChecksums, LockCells

from ex8.key import Key, pack
from ex8.parts import PARTS

SOURCE = Path(__file__).with_name("source.ipynb")
CODE_STUB = {"python": "# YOUR CODE HERE"}  # no `raise`: a stub returns zeros, so parts can be done one at a time


def solved_notebook(points: dict[int, float], hidden: dict[str, Key] | None = None) -> NotebookNode:
    """The source with its points filled in and, given keys, its hidden tests."""
    notebook: NotebookNode = nbformat.read(SOURCE, as_version=4)
    for cell in notebook.cells:
        for number, part in PARTS.items():
            cell.source = cell.source.replace(f"{{points {number}}}", f"{points[number]:g}")
            if cell.metadata.get("nbgrader", {}).get("grade_id") == f"part{number}":
                cell.metadata.nbgrader.points = points[number]
                if hidden:
                    test = f'grader.check({number}, hidden_key="""\n{pack(hidden[part.task.name])}""")'
                    cell.source += f"\n### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"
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
