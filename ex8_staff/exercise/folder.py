"""An exercise's folder: loading the definition in it, and where its other files are."""

import hashlib
import linecache
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

from ex8.config import FILE_NAME, Config, load_config
from ex8.errors import Ex8Error
from ex8.parts import PartId, Usage, WrittenQuestion
from ex8_staff.exercise.definition import Exercise
from ex8_staff.exercise.faults import authors_fault
from ex8_staff.exercise.given import find_given_files
from ex8_staff.exercise.hooks import KeptBack, usage_source
from ex8_staff.exercise.imports import LocalModules
from ex8_staff.exercise.source import SourceNotebook
from ex8_staff.paths import BUNDLED

DEFINITION = "exercise.py"
SOURCE = "source.ipynb"


@dataclass(frozen=True, eq=False)
class ExerciseFolder:
    """A loaded exercise, and the folder that it came from: its author's, or a course's copy."""

    path: Path
    exercise: Exercise
    modules: LocalModules
    digest: str = ""  # of a copy. An author's folder has none.

    @property
    def home(self) -> Path:
        """Where its config lies, and where `ex8 build` writes."""
        if self.exercise.home and not self.digest:
            return self.exercise.home
        return self.path

    @property
    def is_checked(self) -> bool:
        """Whether it is ex8's own, or a copy that passed the checks."""
        return bool(self.digest) or self.path == BUNDLED

    def require_checked(self) -> None:
        """Only a copy that passed its checks, or the bundled exercise, may mark work or be served."""
        if not self.is_checked:
            raise Ex8Error(f"The course has no checked copy of its exercise yet. Add it again from {self.path}.")

    def authors_config(self) -> Config:
        """The config that lies with the exercise, or else the defaults."""
        path = self.home / FILE_NAME
        return load_config(path) if path.exists() else Config()

    def config(self) -> Config:
        """The current folder's config, or else the author's."""
        path = Path(FILE_NAME)
        return load_config(path) if path.exists() else self.authors_config()

    @property
    def column(self) -> re.Pattern[str]:
        """Matches the title of its column in a gradebook."""
        name = _loosely(self.exercise.name)
        title = _loosely(self.exercise.title)
        return re.compile(self.exercise.column or rf"\b({name}|{title})\b", re.IGNORECASE)

    @cached_property
    def titles(self) -> dict[PartId, str]:
        """Of the parts and the written questions."""
        return {name: marked.title for name, marked in self.exercise.marked.items()}

    @cached_property
    def notebook(self) -> SourceNotebook:
        return SourceNotebook(self.path / SOURCE)

    @cached_property
    def written(self) -> list[WrittenQuestion]:
        """The written questions, each with its place in the notebook."""
        answers = self.exercise.answers
        return [self.notebook.located(question, answers) for question in self.exercise.questions.values()]

    @cached_property
    def plot_cells(self) -> dict[int, str]:
        """The notebook's cells that ask for a plot, by their places from 1, each with its question."""
        found: dict[int, str] = {}
        for name in self.exercise.questions:
            found |= dict.fromkeys(self.notebook.plot_cells(name, self.exercise.answers), name)
        return found

    @cached_property
    def given_files(self) -> dict[str, Path]:
        """The files that students get, by their places in the handout."""
        files = find_given_files(self.exercise, self.path)
        for path in files.values():
            if path.resolve() in (self.path / DEFINITION, self.path / SOURCE):
                raise Ex8Error(f"The exercise would give students {DEFINITION} or {SOURCE}, which hold the solutions.")
        return files

    @cached_property
    def given_scripts(self) -> dict[str, str]:
        """The text of each Python file beside the notebook. Students may edit these."""
        scripts = {}
        for place, path in self.given_files.items():
            if place.endswith(".py") and "/" not in place:
                scripts[place] = path.read_text(encoding="utf-8").rstrip()
        return scripts

    @cached_property
    def definition_files(self) -> dict[str, Path]:
        """The definition and the modules that it imports from its folder, by their paths there."""
        paths = {self.path / DEFINITION, *self.modules.files}
        if self.path == BUNDLED:
            paths = set(self.path.rglob("*.py"))
        return {path.relative_to(self.path).as_posix(): path for path in sorted(paths)}

    @cached_property
    def kept_back(self) -> KeptBack:
        files = set(self.definition_files.values()) - set(self.given_files.values())
        return KeptBack(frozenset(self.exercise.answers), frozenset(map(str, files)), str(self.path / DEFINITION))

    @cached_property
    def version(self) -> str:
        """A short hash, which changes whenever one of the exercise's files does."""
        if self.digest:
            return self.digest
        paths = [self.path / SOURCE, *self.definition_files.values(), *self.given_files.values()]
        contents = b"".join(path.read_bytes() for path in paths)
        return hashlib.sha256(contents).hexdigest()[:16]


def _loosely(name: str) -> str:
    """A pattern for the name with any spacing or punctuation, so that "week3" matches "Week 3"."""
    words_and_numbers = re.findall(r"[^\W\d_]+|\d+", name)
    return r"[\W_]*".join(words_and_numbers)


def is_an_exercise(folder: Path) -> bool:
    """Whether the folder holds a definition and a source notebook."""
    return (folder / DEFINITION).is_file() and (folder / SOURCE).is_file()


def authors_folder() -> Path | None:
    """The current folder, if it holds an exercise other than the bundled one."""
    here = Path.cwd().resolve()
    if is_an_exercise(here) and here != BUNDLED:
        return here
    return None


def current_exercise() -> ExerciseFolder:
    """The one in the current folder, or else the one that ships with ex8."""
    return load(authors_folder() or BUNDLED)


def load(path: Path, digest: str = "") -> ExerciseFolder:
    """Run the folder's definition as it is now. `digest` says that the folder is a copy, and of which version."""
    if not is_an_exercise(path):
        raise Ex8Error(f"{path} no longer holds {DEFINITION} and {SOURCE}. Run this from the exercise's folder.")
    path = path.resolve()
    if path == BUNDLED:
        return _bundled()
    return _load(path, digest)


@cache
def _bundled() -> ExerciseFolder:
    return _load(BUNDLED, "")


def _load(path: Path, digest: str) -> ExerciseFolder:
    definition = path / DEFINITION
    modules = LocalModules(path)
    module = ModuleType("exercise")
    module.__file__ = str(definition)
    linecache.checkcache(module.__file__)
    with modules.importable(), authors_fault(f"{definition} cannot be loaded"):
        exec(compile(definition.read_bytes(), module.__file__, "exec"), vars(module))

    exercise = vars(module).get("exercise")
    if not isinstance(exercise, Exercise) or not exercise.parts:
        raise Ex8Error(f"{definition} must set `exercise = Exercise(…)`, with something that has a part.")
    _refuse_repeated_parts(exercise, definition)
    folder = ExerciseFolder(path, exercise, modules, digest)
    with modules.importable():
        _write_usages(folder)
    return folder


def _write_usages(folder: ExerciseFolder) -> None:
    """Only now, since their lines may use what the definition has further down."""
    for function in folder.exercise.functions.values():
        if function.lines:
            source = usage_source(function.lines, function.task.name, folder.kept_back)
            function.task = replace(function.task, usage=Usage(function.task.called, source))


def _refuse_repeated_parts(exercise: Exercise, definition: Path) -> None:
    seen = set()
    for task in exercise.tasks.values():
        for part in task.parts:
            if part.number in seen:
                raise Ex8Error(f"{definition} has more than one part {part.number}.")
            seen.add(part.number)
