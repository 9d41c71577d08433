"""The packages that an exercise adds to ours, in a student's environment and in an autograder."""

import re

from packaging.utils import canonicalize_name

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.packages import REQUIREMENTS, lines_of, providing
from ex8_staff.local_names import NEVER_REPLACED, module_names_in
from ex8_staff.paths import BUNDLED

FROM_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\w+)[\w.]*[ \t]+import\b", re.MULTILINE)
IMPORT = re.compile(r"^[ \t]*import[ \t]+([\w., \t]+)", re.MULTILINE)
PLAIN_NAME = re.compile(r"[A-Za-z]([A-Za-z0-9_]*[A-Za-z0-9])?")  # as a package may have
PACKAGE_NAME = re.compile(r"[\w.-]*")  # at the start of a requirement


def with_the_exercises(ours: list[str], folder: ExerciseFolder) -> str:
    """A requirements.txt. It has what is only imported too, since an author who has a package may never list it."""
    lines = list(ours)
    if REQUIREMENTS in folder.given_files:
        lines += lines_of(folder.given_files[REQUIREMENTS])
    if folder.path != BUNDLED:
        listed = {_package_in(line) for line in lines}
        lines += [package for package in providing(_imported(folder)) if _package_in(package) not in listed]
    return "\n".join(lines) + "\n"


def _package_in(line: str) -> str:
    return canonicalize_name(PACKAGE_NAME.findall(line.strip())[0])


def _imported(folder: ExerciseFolder) -> set[str]:
    """The modules that its scripts and its notebook import, other than Python's, ours and its own."""
    files = {*folder.definition_files.values(), *folder.given_files.values()}
    sources = [path.read_text("utf-8", "replace") for path in files if path.suffix == ".py"]
    code = "\n".join(sources + folder.notebook.solved_code())

    modules = set(FROM_IMPORT.findall(code))
    for names in IMPORT.findall(code):
        modules.update(re.findall(r"(?:^|,)\s*(\w+)", names))
    modules -= {*NEVER_REPLACED, BUNDLED.name, *module_names_in(folder.path)}
    return set(filter(PLAIN_NAME.fullmatch, modules))
