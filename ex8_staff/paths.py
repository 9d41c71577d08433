"""Where the project's own files are, in a checkout and when installed."""

from pathlib import Path

import ex8
from ex8.config import FILE_NAME, Config, load_config

STAFF = Path(__file__).resolve().parent
STUDENT = Path(ex8.__file__).resolve().parent
INSTALLED = (STAFF / "root").is_dir()
ROOT = STAFF / "root" if INSTALLED else STAFF.parent  # utils.py, run.py, Data/practice and the like


def staff_config() -> Config:
    """The current folder's grader_config.json, or else the project's own."""
    return load_config(Path(FILE_NAME) if Path(FILE_NAME).exists() else ROOT / FILE_NAME)
