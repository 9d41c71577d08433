"""Writes an exercise's folder from its definition and its notebook's code cells."""

import re

import nbformat

from ex8_staff.exercise.folder import load

SETUP = "from ex8.grader import Grader\n\ngrader = Grader()"
SOLUTION = re.compile(r"^ *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def cells_in(text):
    """Each follows a line `# %%`."""
    return [cell.strip() for cell in re.split(r"^# %%.*\n", text, flags=re.MULTILINE)[1:]]


def solved(cell):
    return SOLUTION.sub("", cell)


def write_exercise(folder, definition, cells):
    """The check cells are added at the end. Returns the loaded exercise."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "exercise.py").write_text(definition)
    (folder / "source.ipynb").write_text('{"cells": [], "metadata": {}}')
    parts = load(folder).exercise.parts
    checks = [f"grader[{number}] = {part.function}\ngrader.check({number})" for number, part in parts.items()]
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}})
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in (SETUP, *cells, *checks)]
    nbformat.write(notebook, folder / "source.ipynb")
    return load(folder)
