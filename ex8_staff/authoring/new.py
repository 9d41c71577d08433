"""Starts an exercise from the template."""

import re
from pathlib import Path

from ex8.config import FILE_NAME, Config
from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import DEFINITION, SOURCE

TEMPLATE = Path(__file__).with_name("template")
DEFAULT_CONFIG = Config().model_dump_json(indent=2, exclude={"points"}) + "\n"


def new_exercise(folder: Path) -> None:
    """Fill an empty folder with a small exercise that works, named after the folder."""
    if folder.exists() and any(folder.iterdir()):
        raise Ex8Error(f"{folder} is not empty. Choose a new folder.")
    name = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-")
    if not name or f"{name}.ipynb" == SOURCE:
        name = "assignment"
    folder.mkdir(parents=True, exist_ok=True)
    definition = (TEMPLATE / f"{DEFINITION}.txt").read_text(encoding="utf-8").replace("NAME", name)
    (folder / DEFINITION).write_text(definition, encoding="utf-8")
    (folder / SOURCE).write_bytes((TEMPLATE / SOURCE).read_bytes())
    (folder / FILE_NAME).write_text(DEFAULT_CONFIG)
