"""Where the project's own files are, in a checkout and when installed."""

from pathlib import Path

import ex8

STAFF = Path(__file__).resolve().parent
STUDENT = Path(ex8.__file__).resolve().parent
BUNDLED = STAFF.with_name("ex8_exercise")  # the exercise that commands use outside any other's folder
INSTALLED = (STAFF / "root").is_dir()
ROOT = STAFF / "root" if INSTALLED else STAFF.parent  # has run.py and requirements.txt
LEFT_BEHIND = {"__pycache__", ".ipynb_checkpoints", ".DS_Store"}


def files_under(path: Path) -> list[Path]:
    """A folder's files, or the file itself. What Python and Jupyter leave behind is passed over."""
    if path.is_file():
        return [path]
    files = (file for file in sorted(path.rglob("*")) if file.is_file())
    return [file for file in files if LEFT_BEHIND.isdisjoint(file.relative_to(path).parts)]


def files_of(package: Path) -> dict[str, Path]:
    """A package's files, by their paths from the folder above it."""
    return {path.relative_to(package.parent).as_posix(): path for path in files_under(package)}
