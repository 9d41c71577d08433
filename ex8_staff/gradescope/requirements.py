"""What the autograder installs: our packages, and the exercise's."""

import json
import re
from pathlib import Path

from ex8_staff.exercise.folder import SOURCE, ExerciseFolder
from ex8_staff.exercise.imports import NEVER_REPLACED, module_names_in
from ex8_staff.exercise.packages import REQUIREMENTS, lines_of, providing
from ex8_staff.paths import BUNDLED, ROOT, STAFF, files_under

# Gradescope shows no notebook, keeps no course and serves nothing.
NOT_NEEDED = re.compile(
    r"#|jupyter|nbgrader|alembic|argon2|click|fastapi|itsdangerous|limits|pylti|python-multipart|sqlalchemy|uvicorn"
)
FROM_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\w+)[\w.]*[ \t]+import\b", re.MULTILINE)
IMPORT = re.compile(r"^[ \t]*import[ \t]+([\w., \t]+)", re.MULTILINE)
PLAIN_NAME = re.compile(r"[A-Za-z]([A-Za-z0-9_]*[A-Za-z0-9])?")  # as a package may have


def requirements_text(folder: ExerciseFolder) -> str:
    """It has what the exercise imports too, since an author who has a package may never think to list it."""
    lines = []
    for path in (ROOT / REQUIREMENTS, STAFF / REQUIREMENTS):
        lines += [line for line in lines_of(path) if not NOT_NEEDED.match(line)]
    if REQUIREMENTS in folder.given_files:
        lines += lines_of(folder.given_files[REQUIREMENTS])
    if folder.path != BUNDLED:
        lines += providing(_imported(folder.path))
    return "\n".join(dict.fromkeys(lines))


def _imported(copy: Path) -> set[str]:
    """The modules that its scripts and its notebook import, other than Python's, ours and its own."""
    sources = [path.read_text("utf-8", "replace") for path in files_under(copy) if path.suffix == ".py"]
    for cell in json.loads((copy / SOURCE).read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            sources.append("".join(cell["source"]))
    code = "\n".join(sources)

    modules = set(FROM_IMPORT.findall(code))
    for names in IMPORT.findall(code):
        modules.update(re.findall(r"(?:^|,)\s*(\w+)", names))
    modules -= {*NEVER_REPLACED, BUNDLED.name, *module_names_in(copy)}
    return set(filter(PLAIN_NAME.fullmatch, modules))
