"""Recognises what people hand in by mistake, while they can still pick the right file."""

from ex8.judging.stubs import DOCSTRING, bare
from ex8.plot_answers import code_gist
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.source import SourceNotebook
from ex8_staff.model.work import Cell, Work

TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def why_it_is_not_work(work: Work, file_name: str, folder: ExerciseFolder) -> str:
    """What the file is instead, as in "roster.csv is a table, …". Nothing if it may be someone's work."""
    if work.notebooks or work.scripts:
        if _is_untouched(work, folder):
            return f"{file_name} is the handout, with nothing filled in"
        return ""
    if file_name.lower().endswith(TABLES):
        return f"{file_name} is a table, such as a roster or a gradebook, and not a notebook"
    return "; ".join(work.problems[:3]) or f"{file_name} holds no notebook"


def _is_untouched(work: Work, folder: ExerciseFolder) -> bool:
    """Whether every line of it, comments apart, is one that the handout gave."""
    if work.problems or work.extras or not work.notebooks:
        return False
    if any(text not in folder.given_scripts.values() for text in work.scripts.values()):
        return False
    stub_lines: set[str] = set()
    for function in folder.exercise.answers:
        stub_lines |= folder.notebook.stub(function)
    for cells in work.notebooks.values():
        if not all(_is_as_given(cell, stub_lines, folder.notebook) for cell in cells):
            return False
    return True


def _is_as_given(cell: Cell, stub_lines: set[str], notebook: SourceNotebook) -> bool:
    if cell.kind == "text":
        return not notebook.added_to(cell.source)
    if code_gist(cell.source) in notebook.given_code:
        return True
    lines = DOCSTRING.sub("", cell.source).split("\n")
    return all(bare(line) in stub_lines for line in lines)
