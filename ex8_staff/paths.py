"""Where the project's own files are, in a checkout and when installed."""

from pathlib import Path

import ex8

STAFF = Path(__file__).resolve().parent
STUDENT = Path(ex8.__file__).resolve().parent
BUNDLED = STAFF.with_name("ex8_exercise")  # the exercise that commands use outside any other's folder
INSTALLED = (STAFF / "root").is_dir()
ROOT = STAFF / "root" if INSTALLED else STAFF.parent  # has run.py and requirements.txt


def files_of(package: Path) -> dict[str, Path]:
    """By their paths from the folder above it."""
    paths = (path for path in sorted(package.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package.parent).as_posix(): path for path in paths}
