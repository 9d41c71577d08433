"""An exercise's folder: its definition, its source notebook, and the files that its handout gets."""

import hashlib
import json
import linecache
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from ex8.config import FILE_NAME, Config, load_config
from ex8.errors import Ex8Error
from ex8.judging.key import bare
from ex8.parts import WrittenQuestion
from ex8.written import STUB, gist
from ex8_staff.exercise.definition import Exercise, authors_fault
from ex8_staff.exercise.imports import LocalModules
from ex8_staff.paths import BUNDLED, files_under

DEFINITION, SOURCE = "exercise.py", "source.ipynb"
GIVEN_FROM_ELSEWHERE = ".given"  # where a copy keeps the given files that did not lie at their places in the handout
SOLUTION = r"(?s)#* *BEGIN SOLUTION.*?(END SOLUTION|\Z)"


@dataclass(frozen=True, eq=False)
class ExerciseFolder:
    path: Path
    exercise: Exercise
    modules: LocalModules
    digest: str = ""  # of a copy. An author's folder has none.

    @property
    def home(self) -> Path:
        return self.path if self.digest else self.exercise.home or self.path

    def require_checked(self) -> None:
        """Only a copy that passed its checks, or ex8's own exercise, may mark work or be served."""
        if not self.digest and self.path != BUNDLED:
            raise Ex8Error(f"The course has no checked copy of its exercise yet. Run ex8 grade in {self.path}.")

    def own_config(self) -> Config:
        return load_config(self.home / FILE_NAME) if (self.home / FILE_NAME).exists() else Config()

    def config(self) -> Config:
        """The current folder's, or else the exercise's own."""
        return load_config(Path(FILE_NAME)) if Path(FILE_NAME).exists() else self.own_config()

    @property
    def column(self) -> re.Pattern[str]:
        names = (
            r"[\W_]*".join(re.findall(r"[^\W\d_]+|\d+", text)) for text in (self.exercise.name, self.exercise.title)
        )
        return re.compile(self.exercise.column or rf"\b({'|'.join(names)})\b", re.IGNORECASE)

    @cached_property
    def given_files(self) -> dict[str, Path]:
        """By their places in the handout. They are named one by one, so that nothing else can slip in."""
        gives = self.exercise.gives
        files: dict[str, Path] = {}
        for place, path in (gives if isinstance(gives, dict) else {name: self.path / name for name in gives}).items():
            if (self.path / GIVEN_FROM_ELSEWHERE / place).exists():
                path = self.path / GIVEN_FROM_ELSEWHERE / place
            inside = files_under(path)
            if not inside or ".." in Path(place).parts or Path(place).is_absolute():
                raise Ex8Error(f"The exercise gives students {place}, which is not in {self.path}, or is empty.")
            files |= {Path(place, file.relative_to(path)).as_posix(): file for file in inside}
        if {path.resolve() for path in files.values()} & {self.path / DEFINITION, self.path / SOURCE}:
            raise Ex8Error(f"The exercise would give students {DEFINITION} or {SOURCE}, which hold the solutions.")
        return files

    @cached_property
    def given_scripts(self) -> dict[str, str]:
        """The Python files beside the notebook, which students may edit."""
        names = (name for name in self.given_files if name.endswith(".py") and "/" not in name)
        return {name: self.given_files[name].read_text(encoding="utf-8").rstrip() for name in names}

    @cached_property
    def _source(self) -> tuple[list[dict[str, Any]], dict[str, list[str]]]:
        """The notebook's cells, and by id the sources that its code cells had in earlier handouts."""
        try:
            notebook = json.loads((self.path / SOURCE).read_bytes())
            cells = [cell | {"source": "".join(cell["source"])} for cell in notebook["cells"]]
            return cells, notebook["metadata"].get("ex8", {}).get("earlier", {})
        except (OSError, ValueError, LookupError, TypeError):
            raise Ex8Error(f"{self.path / SOURCE} is missing, or is not a notebook.") from None

    @property
    def _code_cells(self) -> list[dict[str, Any]]:
        return [cell for cell in self._source[0] if cell["cell_type"] == "code"]

    @cached_property
    def written(self) -> list[WrittenQuestion]:
        """The questions, each with the first heading that names it, and what the handout has below that."""
        sources = ((cell["cell_type"], re.sub(SOLUTION, "", cell["source"])) for cell in self._source[0])
        lines = [(kind == "markdown" and line[:1] == "#", line) for kind, text in sources for line in text.split("\n")]
        headings = [place for place, (is_heading, _) in enumerate(lines) if is_heading]
        found = []
        for name, question in self.exercise.questions.items():
            if not (own := [place for place in headings if re.search(rf"\b{name}\b", lines[place][1])]):
                raise Ex8Error(f"{SOURCE} has no heading that names {name}, as in '## Question {name}: Overfitting'.")
            later = [place for place in headings if place > own[0]]
            given = tuple(gist(line) for _, line in lines[own[0] : min(later, default=None)])
            found.append(
                replace(question, heading=given[0], given=given, later=tuple(gist(lines[n][1]) for n in later))
            )
        return found

    def added_to(self, text: str) -> list[str]:
        """The lines of a text cell that the handout does not have."""
        lines = [] if text in self._lines else text.split("\n")
        return [line for line in lines if line not in self._lines and gist(line) not in self._lines]

    @cached_property
    def _lines(self) -> set[str]:
        """Each line and its gist and, to save time, each whole cell."""
        texts = [re.sub(SOLUTION, STUB, cell["source"]) for cell in self._source[0] if cell["cell_type"] == "markdown"]
        lines = {line for text in (*texts, "", STUB) for line in text.split("\n")}
        return {*texts, *lines, *map(gist, lines)}

    def answer_cell(self, function: str) -> str:
        sources = (cell["source"] for cell in self._code_cells)
        return "\n".join(source for source in sources if f"def {function}(" in source and "BEGIN SOLUTION" in source)

    def stub(self, function: str) -> frozenset[str]:
        """The lines that students are given of it, without comments or spaces."""
        text = re.sub(SOLUTION + '|""".*?"""', "", self.answer_cell(function))
        return frozenset(map(bare, text.split("\n")))

    @cached_property
    def given_cells(self) -> dict[str, str]:
        """The code cells that students need not change: their sources, now and in earlier handouts, and names."""
        now = [(str(cell.get("id", "")), cell["source"]) for cell in self._code_cells]
        earlier = [(name, source) for name, sources in self._source[1].items() for source in sources]
        return {source.rstrip(): name for name, source in now + earlier if "BEGIN SOLUTION" not in source}

    @cached_property
    def own_code(self) -> dict[str, Path]:
        """The definition and the modules that it imports from its folder, by their paths there."""
        paths = self.path.rglob("*.py") if self.path == BUNDLED else {self.path / DEFINITION, *self.modules.files}
        return {path.relative_to(self.path).as_posix(): path for path in sorted(paths)}

    @cached_property
    def version(self) -> str:
        if self.digest:
            return self.digest
        paths = [self.path / SOURCE, *self.own_code.values(), *self.given_files.values()]
        return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def is_an_exercise(folder: Path) -> bool:
    return (folder / DEFINITION).is_file() and (folder / SOURCE).is_file()


def authors_folder() -> Path | None:
    """The current folder, if it holds an exercise other than ex8's own."""
    here = Path.cwd().resolve()
    return here if is_an_exercise(here) and here != BUNDLED else None


def current_exercise() -> ExerciseFolder:
    """The one in the current folder, or else the one that ships with ex8."""
    return load(authors_folder() or BUNDLED)


def load(path: Path, digest: str = "") -> ExerciseFolder:
    """Run the folder's definition as it is now. `digest` says that the folder is a copy, and of which version."""
    if not is_an_exercise(path):
        raise Ex8Error(f"{path} no longer holds {DEFINITION} and {SOURCE}. Run this from the exercise's folder.")
    return _bundled() if path.resolve() == BUNDLED else _load(path.resolve(), digest)


@cache
def _bundled() -> ExerciseFolder:
    return _load(BUNDLED, "")


def _load(path: Path, digest: str) -> ExerciseFolder:
    module, modules = ModuleType("exercise"), LocalModules(path)
    module.__file__ = str(path / DEFINITION)
    linecache.checkcache(module.__file__)
    with modules.importable(), authors_fault(f"{path / DEFINITION} cannot be loaded"):
        exec(compile((path / DEFINITION).read_bytes(), module.__file__, "exec"), vars(module))
    if not isinstance(exercise := vars(module).get("exercise"), Exercise) or not exercise.parts:
        raise Ex8Error(f"{path / DEFINITION} must set `exercise = Exercise(…)`, with a function that has a part.")
    numbers = Counter(part.number for task in exercise.tasks.values() for part in task.parts)
    if repeated := [number for number, count in numbers.items() if count > 1]:
        raise Ex8Error(f"{path / DEFINITION} has more than one part {repeated[0]}.")
    return ExerciseFolder(path, exercise, modules, digest)
