"""Writes what makes an exercise's own folder work as a handout: the student's notebook and the key."""

from collections.abc import Iterator
from pathlib import Path

from ex8.config import FILE_NAME
from ex8.errors import Ex8Error
from ex8.judging.keyfile import KEY_FILE
from ex8_staff.authoring.checks import check
from ex8_staff.authoring.new import DEFAULT_CONFIG
from ex8_staff.authoring.notebook import notebook_text, solved_notebook, student_notebook
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.keys import key_text
from ex8_staff.paths import BUNDLED, INSTALLED


def generated_files(folder: ExerciseFolder) -> Iterator[tuple[Path, bytes]]:
    """Each file that `ex8 build` writes, with its content."""
    for generator in folder.exercise.generators:
        yield from generator()
    if not (folder.home / FILE_NAME).exists():  # the notebook's Grader needs one
        yield folder.home / FILE_NAME, DEFAULT_CONFIG.encode()
    points = folder.authors_config().worth(folder.exercise.marked)
    notebook = student_notebook(solved_notebook(folder, points))
    yield folder.home / KEY_FILE, key_text(folder).encode()
    yield folder.home / f"{folder.exercise.name}.ipynb", notebook_text(notebook).encode()


def build(folder: ExerciseFolder) -> list[Path]:
    """Check the exercise and write its generated files. Returns those that changed."""
    if INSTALLED and folder.path == BUNDLED:
        raise Ex8Error(
            "There is no exercise in this folder. ex8 new starts one; the installed one needs only ex8 release."
        )
    check(folder)
    changed = []
    for path, content in generated_files(folder):
        if path.exists() and path.read_bytes() == content:
            continue
        if path.exists() and path.suffix == ".ipynb":  # someone may have been doing the exercise in it
            changed.append(_set_aside(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        changed.append(path)
    return changed


def _set_aside(notebook: Path) -> Path:
    backups = notebook.with_name(".ipynb_checkpoints")
    backups.mkdir(exist_ok=True)
    return notebook.rename(backups / f"{notebook.stem}-{notebook.stat().st_mtime_ns}.ipynb")
