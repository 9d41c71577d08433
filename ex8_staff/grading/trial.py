"""Runs one submission's files in the sandbox, and judges each attempt that comes back."""

import posixpath
import re
from collections import defaultdict, deque
from dataclasses import dataclass, field

import numpy as np

from ex8.judging.evidence import Evidence
from ex8_staff.formats.submissions.files import CHECKPOINTS
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.work import Cell, Work
from ex8_staff.sandbox.protocol import Attempt, Job, Reply
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.sandbox.statements import WRITES_A_FILE

FIRST_CELL_SECONDS = 2  # a cell that trains is cut short. If a function turns out to need it, there is a second run.
PATIENCE = 3  # the second run gives each case and each cell this many times the time limit
ATTEMPTS_KEPT = 10  # the latest wrong ones, for each function in each file
STAR_IMPORT = re.compile(r"\bfrom +(numpy|numpy\.matlib|pylab) +import +\*")
LOOKS_LIKE_CODE = re.compile(
    r"^[ \t]*(def \w+\(|class \w+[:(]|import \w|from [\w.]+ import |\w+ *= *[^\s=])", re.MULTILINE
)


@dataclass
class Document:
    """A notebook or a script, and what was seen when it last ran."""

    name: str
    cells: list[Cell]
    wrong: dict[str, deque[Attempt]] = field(default_factory=dict)  # by task
    passed_over: bool = False


class Trial:
    def __init__(self, work: Work, scheme: MarkScheme, sandbox: Sandbox, deadline: float) -> None:
        self.earned: dict[int, tuple[Document, Attempt]] = {}
        self.scheme, self._notebooks, self._sandbox, self._deadline = scheme, work.notebooks, sandbox, deadline
        given = scheme.folder.given_scripts
        self._scripts = {
            name: text for name, text in work.scripts.items() if given.get(posixpath.basename(name)) != text
        }

    def documents(self) -> list[Document]:
        """The files to try, the likeliest first. Copies are tried once."""
        notebooks = [
            Document(name, [cell for cell in cells if cell.kind == "code" or LOOKS_LIKE_CODE.search(cell.source)])
            for name, cells in self._notebooks.items()
        ]
        scripts = [Document(name, [Cell(name, text, "script")]) for name, text in self._scripts.items()]
        distinct: dict[tuple[str, ...], Document] = {}
        for document in sorted(notebooks + scripts, key=lambda document: CHECKPOINTS in document.name):
            distinct.setdefault((_folder(document.name), *(cell.source for cell in document.cells)), document)
        return list(distinct.values())

    @property
    def lost(self) -> list[int]:
        return [number for number in self.scheme.parts if number not in self.earned]

    def run(self, document: Document, patient: bool = False) -> None:
        """As Jupyter would. A part is earned if its function is right after any cell."""
        for stretch in self._stretches([cell for cell in document.cells if cell.kind != "text"]):
            if self.lost:
                self._run(document, stretch, patient, generous=False)
        document.passed_over |= any(
            cell.kind == "text" or cell.source.lstrip().startswith(WRITES_A_FILE) for cell in document.cells
        )

    def run_with_other_star_import(self, document: Document) -> None:
        """After `from numpy import *`, max(a, b) is Python's in NumPy 1 and NumPy's in NumPy 2. Either may be meant."""
        cells = [cell for cell in document.cells if cell.kind != "text"]
        sources = [*(cell.source for cell in cells), *self._scripts.values()]
        if self.lost and any(map(STAR_IMPORT.search, sources)):
            seen = document.wrong, document.passed_over  # the feedback is about the first run
            self._run(document, cells, patient=False, generous=False, swaps_star_import=True)
            document.wrong, document.passed_over = seen

    def run_generously(self, document: Document) -> dict[int, tuple[Document, Attempt]]:
        """What would be right if text cells counted, errors stopped nothing, and names did not matter."""
        return self._run(Document(document.name, []), document.cells, patient=False, generous=True)

    def _stretches(self, cells: list[Cell]) -> list[list[Cell]]:
        """Own cells after the last definition may need the handout's slow ones, so the cells above are tried first."""
        defines = re.compile(rf"def +({'|'.join(self.scheme.keys)})\b")
        end = max((number for number, cell in enumerate(cells, 1) if defines.search(cell.source)), default=0)
        given = self.scheme.folder.given_cells
        above = "\n".join(cell.source for cell in cells[:end] if cell.source not in given)
        unused = [name for name in self.scheme.folder.exercise.tasks if name not in above]
        below = [cell for cell in cells[end:] if cell.source in given or not _only_defines(cell, unused)]
        if not above:
            return [cells]
        return [cells[:end] + below] if all(cell.source in given for cell in below) else [cells[:end], cells]

    def _run(
        self, document: Document, cells: list[Cell], patient: bool, generous: bool, swaps_star_import: bool = False
    ) -> dict[int, tuple[Document, Attempt]]:
        right: dict[int, tuple[Document, Attempt]] = {}
        document.wrong = defaultdict(lambda: deque(maxlen=ATTEMPTS_KEPT))

        def judge(attempt: Attempt) -> Reply:
            witnesses = self._witnesses(attempt)
            right.update(
                {n: (document, attempt) for n in attempt.parts if n in self.lost and n not in (*witnesses, *right)}
            )
            if witnesses:
                document.wrong[attempt.task].append(attempt)
            return Reply([number for number in self.lost if number not in right], sorted(set(witnesses.values())))

        folder = _folder(document.name)
        modules = {posixpath.relpath(f"/{name}", f"/{folder}"): text for name, text in self._scripts.items()}
        limits = (
            (PATIENCE * self.scheme.seconds,) * 2
            if patient
            else (self.scheme.seconds, min(self.scheme.seconds, FIRST_CELL_SECONDS))
        )
        numbers = {source: number for number, source in enumerate(self.scheme.folder.given_cells)}
        brief = [numbers.get(cell.source, cell) if cell.kind == "code" else cell for cell in cells]
        job = Job(brief, modules, self.lost, limits[0], limits[1], generous, swaps_star_import=swaps_star_import)
        self._sandbox.furnish(self.scheme.folder)
        try:
            document.passed_over = self._sandbox.run(job, self.scheme.calls, judge, self._deadline)
        finally:  # what was earned before a run is stopped stays earned
            self.earned |= {} if generous else right
        return right

    def _witnesses(self, attempt: Attempt) -> dict[int, int]:
        """For each part that the attempt fails, the first case that shows it."""
        parts = [self.scheme.parts.get(number) for number in attempt.parts]
        if not parts or not all(part and part.function == attempt.task for part in parts):
            raise ValueError("these are not that function's parts")
        with np.errstate(all="ignore"):
            evidence = Evidence(self.scheme.keys[attempt.task], attempt.run)
            return {part.number: cases[0] for part in parts if part and (cases := evidence.failing(part))}


def _only_defines(cell: Cell, names: list[str]) -> bool:
    definition = re.fullmatch(r"def (\w+)\(.*(\n([ \t].*)?)*", cell.source)
    return bool(definition and definition[1] in names)


def _folder(name: str) -> str:
    return posixpath.dirname(name.replace(f"{CHECKPOINTS}/", ""))
