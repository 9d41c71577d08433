"""Where the project's own files are, in a checkout and when installed."""

import json
from functools import cache
from pathlib import Path

import ex8
from ex8.config import FILE_NAME, Config, load_config

NAME = "ex8"  # of the assignment, and of its notebook
STAFF = Path(__file__).resolve().parent
STUDENT = Path(ex8.__file__).resolve().parent
INSTALLED = (STAFF / "root").is_dir()
ROOT = STAFF / "root" if INSTALLED else STAFF.parent  # utils.py, run.py, Data/practice and the like
PRACTICE = ROOT / "Data" / "practice"
SOURCE = STAFF / "assignment" / "source.ipynb"


@cache
def handout_cells() -> dict[str, str]:
    """The code cells that students are given and need not change: each one's source, and its name."""
    cells = [cell for cell in json.loads(SOURCE.read_bytes())["cells"] if cell["cell_type"] == "code"]
    sources = {"".join(cell["source"]).rstrip(): cell["id"] for cell in cells}
    return {source: name for source, name in sources.items() if "BEGIN SOLUTION" not in source}


def staff_config() -> Config:
    """The current folder's grader_config.json, or else the project's own."""
    return load_config(Path(FILE_NAME) if Path(FILE_NAME).exists() else ROOT / FILE_NAME)
