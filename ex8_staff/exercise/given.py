"""Finds the files that an exercise gives to students."""

from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.exercise.definition import Exercise
from ex8_staff.paths import files_under

GIVEN_FROM_ELSEWHERE = ".given"  # where a copy keeps the given files that did not lie at their places in the handout


def find_given_files(exercise: Exercise, folder: Path) -> dict[str, Path]:
    """The files by their places in the handout. They are listed one by one, so that nothing else can slip in."""
    files = {}
    for place, path in _paths_by_place(exercise, folder).items():
        inside = files_under(path)
        leaves_the_handout = ".." in Path(place).parts or Path(place).is_absolute()
        if not inside or leaves_the_handout:
            raise Ex8Error(f"The exercise gives students {place}, which is not in {folder}, or is empty.")
        for file in inside:
            files[Path(place, file.relative_to(path)).as_posix()] = file
    return files


def _paths_by_place(exercise: Exercise, folder: Path) -> dict[str, Path]:
    """Where each entry of `gives` lies, which may be a file or a folder."""
    paths = {}
    for place in exercise.gives:
        in_a_copy = folder / GIVEN_FROM_ELSEWHERE / place
        if in_a_copy.exists():
            paths[place] = in_a_copy
        elif isinstance(exercise.gives, dict):
            paths[place] = exercise.gives[place]
        else:
            paths[place] = folder / place
    return paths
