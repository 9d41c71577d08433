"""Writes what makes an exercise's own folder work as a handout: the student's notebook and the key."""

from collections.abc import Iterator
from pathlib import Path

from ex8.errors import Ex8Error
from ex8.judging.keyfile import KEY_FILE
from ex8_staff.authoring.checks import check
from ex8_staff.authoring.notebook import notebook_text, solved_notebook, student_notebook
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.keys import key_text
from ex8_staff.paths import BUNDLED, INSTALLED


def generated_files(folder: ExerciseFolder) -> Iterator[tuple[Path, bytes]]:
    for generator in folder.exercise.generators:
        yield from generator()
    solved = solved_notebook(folder, folder.own_config().worth(folder.exercise.marked))
    yield folder.home / KEY_FILE, key_text(folder).encode()
    yield folder.home / f"{folder.exercise.name}.ipynb", notebook_text(student_notebook(solved)).encode()


def build(folder: ExerciseFolder) -> list[Path]:
    """Returns the files that changed."""
    if INSTALLED and folder.path == BUNDLED:
        raise Ex8Error(
            "There is no exercise in this folder. ex8 new starts one; the installed one needs only ex8 release."
        )
    check(folder)
    changed = []
    for path, content in generated_files(folder):
        if not path.exists() or path.read_bytes() != content:
            if path.exists() and path.suffix == ".ipynb":  # someone may have been doing the assignment in it
                (backups := path.with_name(".ipynb_checkpoints")).mkdir(exist_ok=True)
                changed.append(path.rename(backups / f"{path.stem}-{path.stat().st_mtime_ns}.ipynb"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            changed.append(path)
    return changed
