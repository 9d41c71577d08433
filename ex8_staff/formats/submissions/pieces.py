"""Counts the pieces of work in a folder: the files that could each be a whole submission.

These do not count as a second piece: Jupyter's copies and checkpoints, Data/, a file that defines none of the
functions, one that another file imports or runs, and scripts beside the handout's notebook.
"""

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.contents import (
    is_handed_in,
    is_notebook,
    is_support_script,
    original_stem,
    summarise,
)
from ex8_staff.formats.submissions.files import File, Parts
from ex8_staff.formats.submissions.items import Item


def pieces_of_work(folder: Item, owner: str, handout: ExerciseFolder, always_count_scripts: bool = False) -> list[str]:
    """Their paths in the folder, sorted. Files named for the `owner` or for the exercise are all one piece."""
    exercise = handout.exercise.name
    code = [file for file in folder.files if _is_students_code(file)]
    has_the_notebook = any(file.parts[folder.depth :] == (f"{exercise}.ipynb",) for file in code)
    scripts_count = always_count_scripts or not has_the_notebook

    candidates = []
    for file in code:
        if is_notebook(file) or (scripts_count and not is_support_script(file.parts[-1], handout)):
            candidates.append(file)
    if len(candidates) > 1:
        candidates = _without_helpers(candidates, code, handout)

    pieces: dict[Parts, str] = {}
    for file in candidates:
        path = file.parts[folder.depth :]
        names = [original_stem(part) for part in path]
        telling_names = tuple(name for name in names if name not in (exercise, owner))
        pieces.setdefault(telling_names, "/".join(path))
    return sorted(pieces.values())


def _is_students_code(file: File) -> bool:
    return is_handed_in(file) and not file.is_aside and file.name.lower().endswith((".ipynb", ".py"))


def _without_helpers(candidates: list[File], code: list[File], handout: ExerciseFolder) -> list[File]:
    """Those that may hold answers, and that no other file imports or runs."""
    used: set[str] = set()
    for file in code:
        used |= summarise(file, handout).files_used - {file.parts[-1]}
    return [file for file in candidates if summarise(file, handout).may_hold_answers and file.parts[-1] not in used]
