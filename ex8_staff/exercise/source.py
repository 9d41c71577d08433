"""What an exercise's source.ipynb tells about its handout: the stubs, the given cells and the questions' places."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ex8.errors import Ex8Error
from ex8.judging.stubs import bare
from ex8.parts import WrittenQuestion
from ex8.plot_answers import code_gist
from ex8.written import STUB, gist

SOLUTION = re.compile(r"#* *BEGIN SOLUTION.*?(END SOLUTION|\Z)", re.DOTALL)
SOLUTIONS_LINES = re.compile(r"^.*BEGIN SOLUTION(?s:.*?)END SOLUTION.*", re.MULTILINE)  # all that nbgrader takes out
SOLUTION_OR_DOCSTRING = re.compile(SOLUTION.pattern + '|""".*?"""', re.DOTALL)
BEFORE_A_HEADING = re.compile(r"^(?=#)", re.MULTILINE)


def definition_of(name: str) -> re.Pattern[str]:
    """Matches the start of a function, a class or a top-level assignment of that name."""
    return re.compile(rf"\b(def|class) +{name}\b|^(\w+, *)*{name}\b(, *\w+)* *(:.*)?=(?!=)", re.MULTILINE)


def _names(heading: str, question: str) -> bool:
    return bool(re.search(rf"\b{question}\b", heading))


@dataclass(frozen=True)
class _Cell:
    id: str
    kind: str  # "code", "markdown" or "raw"
    source: str


class SourceNotebook:
    """The author's notebook, read as plain JSON, since nbformat is slow to import."""

    def __init__(self, path: Path) -> None:
        self._name = path.name
        self._cells = []
        try:
            notebook = json.loads(path.read_bytes())
            for cell in notebook["cells"]:
                self._cells.append(_Cell(str(cell.get("id", "")), cell["cell_type"], "".join(cell["source"])))
            # By a code cell's id, the sources that it had in earlier handouts.
            self._earlier: dict[str, list[str]] = notebook["metadata"].get("ex8", {}).get("earlier", {})
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise Ex8Error(f"{path} is missing, or is not a notebook.") from None

    def answer_cell(self, function: str) -> str:
        """The source of the cell that holds the solution of this function, class or variable."""
        sources = []
        for cell in self._cells:
            if cell.kind == "code" and "BEGIN SOLUTION" in cell.source and definition_of(function).search(cell.source):
                sources.append(cell.source)
        return "\n".join(sources)

    def solved_code(self) -> list[str]:
        """The source of each code cell."""
        return [cell.source for cell in self._cells if cell.kind == "code"]

    def stub(self, function: str) -> frozenset[str]:
        """The lines that students are given of the function, without comments or spaces."""
        given = SOLUTION_OR_DOCSTRING.sub("", self.answer_cell(function))
        return frozenset(bare(line) for line in given.split("\n"))

    @cached_property
    def given_cells(self) -> dict[str, str]:
        """The ids of the code cells that students need not change, by their sources now and in earlier handouts."""
        cells = [cell for cell in self._cells if cell.kind == "code"]
        for cell_id, sources in self._earlier.items():
            cells += [_Cell(cell_id, "code", source) for source in sources]
        return {cell.source.rstrip(): cell.id for cell in cells if "BEGIN SOLUTION" not in cell.source}

    def added_to(self, text: str) -> list[str]:
        """The lines of a student's text cell that the handout does not have."""
        given = self._given_text
        if text in given:
            return []
        return [line for line in text.split("\n") if line not in given and gist(line) not in given]

    @cached_property
    def _given_text(self) -> set[str]:
        """Each line of the handout's text and its gist and, to save time, each whole cell."""
        given = {"", STUB, gist(STUB)}
        for cell in self._cells:
            if cell.kind == "markdown":
                text = SOLUTION.sub(STUB, cell.source)
                given.add(text)
                for line in text.split("\n"):
                    given.update([line, gist(line)])
        return given

    @cached_property
    def given_code(self) -> tuple[str, ...]:
        """The gist of each code cell of the handout, stubs included."""
        sources = [SOLUTIONS_LINES.sub("", cell.source) for cell in self._cells if cell.kind == "code"]
        return tuple(dict.fromkeys(map(code_gist, [*sources, *self.given_cells])))

    def plot_cells(self, question: str, answers: Sequence[str]) -> dict[int, str]:
        """By their places from 1, the ids of the code cells under its heading whose solution defines no answer."""
        solutions = [self.answer_cell(name) for name in answers]
        found = {}
        heading = ""
        for place, cell in enumerate(self._cells, 1):
            if cell.kind == "markdown":
                headings = re.findall("^#.*", SOLUTION.sub("", cell.source), re.MULTILINE)
                heading = headings[-1] if headings else heading
            elif cell.kind == "code" and "BEGIN SOLUTION" in cell.source:
                defines_an_answer = any(cell.source in solution for solution in solutions)
                if _names(heading, question) and not defines_an_answer:
                    found[place] = cell.id
        return found

    def located(self, question: WrittenQuestion, answers: Sequence[str]) -> WrittenQuestion:
        """The question, with the first heading that names it, and what the handout has below that."""
        lines, headings = self._lines_and_headings()
        naming_it = [place for place in headings if _names(lines[place], question.name)]
        if not naming_it:
            example = f"## Question {question.name}: Overfitting"
            raise Ex8Error(f"{self._name} has no heading that names {question.name}, as in '{example}'.")
        start = naming_it[0]
        later_places = [place for place in headings if place > start]
        end = min(later_places, default=len(lines))
        given = tuple(gist(line) for line in lines[start:end])
        later = tuple(gist(lines[place]) for place in later_places)
        question = replace(question, heading=given[0], given=given, later=later)
        plot_cells = tuple(self.plot_cells(question.name, answers).values())
        if plot_cells:
            return replace(question, plot_cells=plot_cells, given_code=self.given_code)
        return question

    def wording(self, question: str) -> str:
        """The Markdown from below its heading to the place for the answer, or to the next heading."""
        texts = [SOLUTION.sub(STUB, cell.source) for cell in self._cells if cell.kind == "markdown"]
        for section in BEFORE_A_HEADING.split("\n\n".join(texts)):
            heading, _, below = section.partition("\n")
            if heading.startswith("#") and _names(heading, question):
                return below.partition(STUB)[0].strip()
        return ""

    def _lines_and_headings(self) -> tuple[list[str], list[int]]:
        """All the handout's lines, and the places of the headings among them."""
        lines: list[str] = []
        headings = []
        for cell in self._cells:
            for line in SOLUTION.sub("", cell.source).split("\n"):
                if cell.kind == "markdown" and line.startswith("#"):
                    headings.append(len(lines))
                lines.append(line)
        return lines, headings
