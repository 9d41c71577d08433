"""Finds the packages that an exercise needs and this Python lacks, before a student's work can be blamed for that."""

import re
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from traceback import extract_tb

from packaging.requirements import InvalidRequirement, Requirement

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.decoding import decode

REQUIREMENTS = "requirements.txt"
AFTER_A_REQUIREMENT = re.compile(r"(^|\s)(#|--|\\$).*")  # a comment, or one of pip's options
# Well-known modules that are installed under another name.
PACKAGE_OF = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


class MissingPackage(Ex8Error):
    """It is this computer that needs mending, and not the exercise."""


def lines_of(requirements: Path) -> list[str]:
    """In any usual encoding: PowerShell writes UTF-16."""
    return decode(requirements.read_bytes()).text.splitlines()


def require_listed(requirements: Path) -> None:
    """Raises unless each package that the file names for this platform is installed, in a version that it allows."""
    missing = []
    for line in lines_of(requirements):
        try:
            requirement = Requirement(AFTER_A_REQUIREMENT.sub("", line).strip())
        except InvalidRequirement:  # an empty line, an option or a bare address
            continue
        if _applies(requirement) and not _is_met(requirement, set()):
            requirement.marker = None
            missing.append(str(requirement))
    if missing:
        raise MissingPackage(f"The exercise needs {listed(missing)}, which this Python lacks: run {_command(missing)}")


def explain_failed_import(error: BaseException, place: str) -> None:
    """Raises MissingPackage if the error says that a whole package is absent."""
    if not isinstance(error, ModuleNotFoundError) or not error.name or "." in error.name:
        return
    # The exercise's list knows the package's true name and version, and what else is missing.
    for frame in extract_tb(error.__traceback__):
        file = Path(frame.filename)
        if file.name == "exercise.py" and file.with_name(REQUIREMENTS).is_file():
            require_listed(file.with_name(REQUIREMENTS))
    command = _command([PACKAGE_OF.get(error.name, error.name)])
    raise MissingPackage(
        f"The exercise imports {error.name}{place}, which this Python cannot find: if that is a package, run {command}"
    ) from None


def providing(modules: Iterable[str]) -> list[str]:
    """The names of the installed packages that these modules come from."""
    by_module = metadata.packages_distributions()
    packages = set()
    for module in modules:
        usual_name = PACKAGE_OF.get(module, module)
        if module in by_module:
            packages.update(by_module[module])
        elif _is_met(Requirement(usual_name), set()):  # Python 3.10 does not know every package's modules
            packages.add(usual_name)
    return sorted(packages)


def _applies(requirement: Requirement, extra: str = "") -> bool:
    return not requirement.marker or requirement.marker.evaluate({"extra": extra})


def _is_met(requirement: Requirement, seen: set[Requirement]) -> bool:
    """With what its extras add, as openpyxl for pandas[excel]."""
    try:
        installed = metadata.distribution(requirement.name)
    except metadata.PackageNotFoundError:
        return False
    if not requirement.specifier.contains(installed.version, prereleases=True):
        return False
    for extra in requirement.extras:
        for further in map(Requirement, installed.requires or []):
            if further not in seen and _applies(further, extra):
                seen.add(further)
                if not _is_met(further, seen):
                    return False
    return True


def _command(requirements: list[str]) -> str:
    """Double quotes keep a > from the shell, on Windows too."""
    words = []
    for word in (sys.executable, "-m", "pip", "install", *requirements):
        words.append(word if re.fullmatch(r"[\w./\\:-]+", word) else f'"{word}"')
    return " ".join(words)
