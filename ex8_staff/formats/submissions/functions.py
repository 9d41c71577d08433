"""Which of an exercise's functions some work defines, by its text alone. Nothing is run."""

import re
from collections.abc import Iterable

from ex8.judging.stubs import DOCSTRING, bare
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.model.work import Work

DEFINITION = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)", re.MULTILINE)


def students_sources(work: Work, folders: Iterable[ExerciseFolder]) -> list[str]:
    """Its cells and scripts, less what these handouts gave. One handout may give what another asks for."""
    given: set[str] = set()
    for folder in folders:
        if folder.is_checked:
            given.update(folder.notebook.given_cells, folder.given_scripts.values())
    sources = list(work.scripts.values())
    for cells in work.notebooks.values():
        sources += [cell.source for cell in cells if cell.kind == "code"]
    return [source for source in sources if source not in given]


def names_defined(sources: list[str]) -> set[str]:
    """Of the functions and classes, stubs included."""
    return set(DEFINITION.findall("\n".join(sources)))


def foreign_names(work: Work, folder: ExerciseFolder) -> set[str]:
    """What the work defines in place of this exercise's functions. Nothing if it writes any of those."""
    if _writes_a_function(work, folder):
        return set()
    return names_defined(students_sources(work, [folder])) - set(folder.exercise.answers)


def _writes_a_function(work: Work, folder: ExerciseFolder) -> bool:
    """Whether any of the exercise's functions is there, and is more than the handout's stub."""
    for source in students_sources(work, [folder]):
        code = DOCSTRING.sub("", source)
        for name in folder.exercise.answers:
            if name in code and _writes(code, name, folder):
                return True
    return False


def _writes(code: str, name: str, folder: ExerciseFolder) -> bool:
    as_a_lambda_or_an_import = rf"^{name} *= *lambda\b|^from .* import .*\b{name}\b"
    if re.search(as_a_lambda_or_an_import, code, re.MULTILINE):
        return True
    start = rf"[ \t]*(?:def|class)[ \t]+{name}\b"
    if name in folder.exercise.tasks and folder.exercise.tasks[name].is_variable:
        start = rf"{name} *="
    with_its_body = rf"^{start}.*(?:\n(?:[ \t#)].*)?$)*"
    for definition in re.findall(with_its_body, code, re.MULTILINE):
        lines = {bare(line) for line in definition.split("\n")}
        if not lines <= folder.notebook.stub(name) | {""}:
            return True
    return False
