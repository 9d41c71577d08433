"""Runs one submission's files in the sandbox, and judges each attempt that comes back."""

import posixpath
import re
from collections import deque
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ex8.calling.answers import Failure
from ex8.judging.evidence import Evidence
from ex8_staff.formats.submissions.files import CHECKPOINTS
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.work import Cell, Work
from ex8_staff.running.messages import Attempt, Job, Reply
from ex8_staff.running.runner import Sandbox
from ex8_staff.running.statements import ANY_NAME, WRITES_A_FILE

FIRST_CELL_SECONDS = 2  # a cell that trains is cut short. If a function turns out to need it, there is a second run.
FIRST_CALL_SECONDS = 1  # so that an endless version costs little if a later one is right
SECOND_RUN_FACTOR = 2  # the second run gives each case and each cell this many times the time limit
ATTEMPTS_KEPT = 10  # the latest wrong ones, for each function in each file
STAR_IMPORT = re.compile(r"\bfrom +(numpy|numpy\.matlib|pylab) +import +\*")
ONE_DEFINITION = re.compile(r"def (\w+)\(.*(\n([ \t].*)?)*")
LOOKS_LIKE_CODE = re.compile(
    r"^[ \t]*(def \w+\(|class \w+[:(]|import \w|from [\w.]+ import |\w+ *= *[^\s=])", re.MULTILINE
)


@dataclass
class Document:
    """A notebook or a script, and what was seen when it last ran."""

    name: str
    cells: list[Cell]  # with the text cells that look like code
    wrong: dict[str, deque[Attempt]] = field(default_factory=dict)  # by task
    passed_over: bool = False  # it has code that only a generous run would reach
    out_of_time: set[int] = field(default_factory=set)  # the parts of each wrong attempt that a time limit cut short

    @property
    def code_cells(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind != "text"]

    def holds(self, attempt: Attempt) -> bool:
        """Whether this wrong attempt came from here."""
        return any(each is attempt for each in self.wrong.get(attempt.task, ()))

    def attempts_at(self, part: int) -> list[Attempt]:
        """The wrong ones, oldest first."""
        attempts = []
        for of_one_task in self.wrong.values():
            attempts += [attempt for attempt in of_one_task if part in attempt.parts]
        # A star import that failed may have held the function, unless the student went on to define it.
        return [attempt for attempt in attempts if attempt.name != ANY_NAME or attempt is attempts[-1]]

    def is_endless(self, parts: list[int]) -> bool:
        """Whether the last attempt at each of these parts finished no case in time. A person will look at those."""
        for part in parts:
            attempts = self.attempts_at(part)
            if not attempts or not all(_is_a_timeout(answer.failure) for answer in attempts[-1].run.answers):
                return False
        return True


@dataclass
class Earned:
    """What earned a part."""

    document: Document
    attempt: Attempt


class Trial:
    """Keeps track of the parts that one submission has earned, over all the runs of its files."""

    def __init__(self, work: Work, scheme: MarkScheme, sandbox: Sandbox, deadline: float) -> None:
        self.scheme = scheme
        self.earned: dict[int, Earned] = {}
        self._work = work
        self._sandbox = sandbox
        self._deadline = deadline
        self._scripts = {}  # without the handout's unchanged ones
        for name, text in work.scripts.items():
            if text != scheme.folder.given_scripts.get(posixpath.basename(name)):
                self._scripts[name] = text

    @property
    def lost(self) -> list[int]:
        """The parts that are not earned so far."""
        return [number for number in self.scheme.parts if number not in self.earned]

    def on_fixed_cases(self, parts: list[int]) -> "Trial":
        """A new trial of just these parts, on the cases that the whole class shares."""
        points = {number: self.scheme.points[number] for number in parts}
        scheme = replace(self.scheme, points=points, seed=self.scheme.fixed_seed, fixed_seed="")
        return Trial(self._work, scheme, self._sandbox, self._deadline)

    def documents(self) -> list[Document]:
        """The files to try, the likeliest first. Copies in one folder are tried once."""
        documents = []
        for name, cells in self._work.notebooks.items():
            kept = [cell for cell in cells if cell.kind == "code" or _looks_like_code(cell.source)]
            documents.append(Document(name, kept))
        for name, text in self._scripts.items():
            documents.append(Document(name, [Cell(name, text, "script")]))
        documents.sort(key=lambda document: CHECKPOINTS in document.name)

        distinct: dict[tuple[str, ...], Document] = {}
        for document in documents:
            sources = [cell.source for cell in document.cells]
            distinct.setdefault((_folder(document.name), *sources), document)
        return list(distinct.values())

    def run(self, document: Document, patient: bool = False) -> None:
        """As Jupyter would. A part is earned if its function is right after any cell."""
        for cells in self._selections(document.code_cells):
            if not self.lost:
                break
            job = self._job(document, cells)
            job.case_seconds = min(self.scheme.seconds, FIRST_CALL_SECONDS)
            if patient:
                job.case_seconds = SECOND_RUN_FACTOR * self.scheme.seconds
                job.cell_seconds = SECOND_RUN_FACTOR * self.scheme.seconds
            self._run(document, job, self.earned)
            if patient and document.is_endless(self.lost):  # more cells would only mean the same wait again
                break
        if any(cell.kind == "text" or cell.source.lstrip().startswith(WRITES_A_FILE) for cell in document.cells):
            document.passed_over = True

    def run_with_other_star_import(self, document: Document) -> None:
        """After `from numpy import *`, max(a, b) is Python's in NumPy 1 and NumPy's in NumPy 2. Either may be meant."""
        sources = [cell.source for cell in document.code_cells] + list(self._scripts.values())
        if not self.lost or not any(STAR_IMPORT.search(source) for source in sources):
            return
        job = self._job(document, document.code_cells)
        job.swaps_star_import = True
        wrong_at_first = document.wrong
        passed_over_at_first = document.passed_over
        out_of_time_at_first = document.out_of_time
        self._run(document, job, self.earned)
        # The feedback is about the first run.
        document.wrong = wrong_at_first
        document.passed_over = passed_over_at_first
        document.out_of_time = out_of_time_at_first

    def run_generously(self, document: Document) -> dict[int, Attempt]:
        """By part, what would be right if text cells counted, errors stopped nothing, and names did not matter."""
        job = self._job(document, document.cells)
        job.generous = True
        would_earn: dict[int, Earned] = {}
        self._run(Document(document.name, []), job, would_earn)
        return {part: earned.attempt for part, earned in would_earn.items()}

    def _selections(self, cells: list[Cell]) -> list[list[Cell]]:
        """The lists of cells to run, one after another while a part is lost.

        The student's cells below their last answer may need the handout's slow ones. So the cells down to that answer
        are tried first.
        """
        given = self.scheme.folder.notebook.given_cells
        tasks = [key.task for key in self.scheme.keys.values()]
        if any(task.is_variable for task in tasks):  # any cell may change one
            return [cells]
        defines_an_answer = re.compile(rf"(def|class) +({'|'.join(task.name for task in tasks)})\b")
        end = 0
        for number, cell in enumerate(cells, 1):
            if defines_an_answer.search(cell.source):
                end = number
        above = cells[:end]
        written_above = "\n".join(cell.source for cell in above if cell.source not in given)
        if not written_above:
            return [cells]

        unused_tasks = [name for name in self.scheme.folder.exercise.answers if name not in written_above]
        given_below = []
        for cell in cells[end:]:
            if cell.source in given:
                given_below.append(cell)
            elif not _only_defines(cell, unused_tasks):
                return [above, cells]
        return [above + given_below]

    def _job(self, document: Document, cells: list[Cell]) -> Job:
        """For an ordinary first run."""
        folder = _folder(document.name)
        modules = {}
        for name, text in self._scripts.items():
            modules[posixpath.relpath(f"/{name}", f"/{folder}")] = text

        given_numbers = {source: number for number, source in enumerate(self.scheme.folder.notebook.given_cells)}
        to_send: list[Cell | int] = []
        for cell in cells:
            if cell.kind == "code" and cell.source in given_numbers:
                to_send.append(given_numbers[cell.source])
            else:
                to_send.append(cell)
        seconds = self.scheme.seconds
        cell_seconds = min(seconds, FIRST_CELL_SECONDS)
        return Job(to_send, modules, self.lost, seconds, cell_seconds, self.scheme.result_entries)

    def _run(self, document: Document, job: Job, earned: dict[int, Earned]) -> None:
        """Adds to `earned` as it goes, so what was earned before a run is stopped stays earned."""
        document.wrong = {}
        document.out_of_time = set()

        def judge(attempt: Attempt) -> Reply:
            witnesses = self._witnesses(attempt)
            for part in attempt.parts:
                if part in job.parts and part not in witnesses:
                    earned.setdefault(part, Earned(document, attempt))
            if witnesses:
                document.wrong.setdefault(attempt.task, deque(maxlen=ATTEMPTS_KEPT)).append(attempt)
            if _was_cut_short(attempt):
                document.out_of_time.update(witnesses)
            still_lost = [part for part in job.parts if part not in earned]
            return Reply(still_lost, sorted(set(witnesses.values())))

        self._sandbox.furnish(self.scheme.folder)
        document.passed_over = self._sandbox.run(job, self.scheme.calls, judge, self._deadline)

    def _witnesses(self, attempt: Attempt) -> dict[int, int]:
        """For each part that the attempt fails, the first case that shows it."""
        if not attempt.parts:
            raise ValueError("an attempt must stand for a part")
        for number in attempt.parts:
            if number not in self.scheme.parts or self.scheme.parts[number].task != attempt.task:
                raise ValueError("these are not that function's parts")
        witnesses = {}
        with np.errstate(all="ignore"):
            evidence = Evidence(self.scheme.keys[attempt.task], attempt.run)
            for number in attempt.parts:
                failing = evidence.failing(self.scheme.parts[number])
                if failing:
                    witnesses[number] = failing[0]
        return witnesses


@lru_cache(maxsize=500)  # most text cells are the handout's, and so the same for everyone
def _looks_like_code(text: str) -> bool:
    return bool(LOOKS_LIKE_CODE.search(text))


def _was_cut_short(attempt: Attempt) -> bool:
    """Whether a call ran out of time, or a statement that the function needs."""
    return _is_a_timeout(attempt.handicap) or any(_is_a_timeout(answer.failure) for answer in attempt.run.answers)


def _is_a_timeout(failure: Failure | None) -> bool:
    return failure is not None and failure.kind == "timeout"


def _only_defines(cell: Cell, names: list[str]) -> bool:
    definition = ONE_DEFINITION.fullmatch(cell.source)
    return definition is not None and definition[1] in names


def _folder(name: str) -> str:
    """A checkpoint counts as lying beside its notebook."""
    return posixpath.dirname(name.replace(f"{CHECKPOINTS}/", ""))
