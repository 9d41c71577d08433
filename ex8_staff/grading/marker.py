"""Marks one student's work: their code runs in the sandbox, and its numbers are judged here."""

import hashlib
import json
from dataclasses import dataclass, field, replace

from ex8.answers import Failure, failed_run
from ex8.judge import grader_fault, judge
from ex8.key import Key, key_to_json
from ex8.parts import PARTS, TASKS, parts_of
from ex8.verdict import Verdict
from ex8.words import clipped, listed, named_parts
from ex8_staff.sandbox.runner import Cases, Sandbox
from ex8_staff.submissions.extract import Program, extract
from ex8_staff.submissions.files import Unreadable
from ex8_staff.submissions.find import Submission
from ex8_staff.submissions.read import Cell, read_cells

MAX_FILES_READ = 40
MAX_FILES_RUN = 6
MAX_CODE_KEPT = 20_000


@dataclass
class Result:
    verdicts: list[Verdict] = field(default_factory=list)  # none if nothing could be read
    code: dict[str, str] = field(default_factory=dict)  # what ran, by function
    notes: list[str] = field(default_factory=list)
    undecided: list[int] = field(default_factory=list)  # the parts that a person should look at
    file: str = ""

    @property
    def total(self) -> float:
        return sum(verdict.points or 0 for verdict in self.verdicts)

    def doubt(self, parts: list[int], reason: str) -> None:
        self.undecided = sorted({*self.undecided, *parts})
        self.notes.append(reason)


@dataclass
class Work:
    """A submission's files, read."""

    readable: list[tuple[str, list[Cell]]]
    problems: list[str]
    unread: int  # notebooks and scripts past the limit


def read_work(submission: Submission) -> Work:
    def is_code(name: str) -> bool:
        return name.lower().endswith((".ipynb", ".py", ".zip"))

    files = sorted(
        submission.files,
        key=lambda f: (not is_code(f.name), "8" not in f.parts[-1], f.name.endswith(".py"), len(f.name)),
    )
    work = Work([], [], sum(is_code(file.name) for file in files[MAX_FILES_READ:]))
    for file in files[:MAX_FILES_READ]:
        try:
            assert file.load
            work.readable.append((file.name, read_cells(file.name, file.load())))
        except Unreadable as problem:
            if is_code(file.name) or not work.readable:
                work.problems.append(f"{file.name} {problem}")
    return work


class Marker:
    def __init__(self, keys: dict[str, Key], points: dict[int, float], seconds: float) -> None:
        self._keys, self._points, self._seconds = keys, points, seconds
        self._cases = {name: Cases(key.inputs) for name, key in keys.items()}

    def fingerprint(self) -> str:
        """Changes when the cases, the catalogue, the points or the time limit do."""
        keys = [
            (key_to_json(Key(key.cases)), [(m.name, m.cause, m.hint) for m in key.mistakes])
            for key in self._keys.values()
        ]
        return hashlib.sha256(json.dumps([keys, self._points, self._seconds]).encode()).hexdigest()

    def mark_work(self, work: Work, sandbox: Sandbox, may_be_several: bool = False) -> Result:
        """Of several files, the one that scores highest counts."""
        if not work.readable:
            return Result(notes=[f"{'; '.join(work.problems[:3]) or 'No file was submitted'}."])
        extracted = [(name, extract(cells)) for name, cells in work.readable]
        answers = [(name, programs) for name, programs in extracted if any(p.defined for p in programs.values())]
        if not answers and work.problems:
            return Result(notes=[f"{'; '.join(work.problems[:3])}."])
        distinct: dict[tuple[str, ...], tuple[str, dict[str, Program]]] = {}
        for name, programs in answers or extracted[:1]:
            distinct.setdefault(tuple(program.code for program in programs.values()), (name, programs))
        results = [
            replace(self._mark(programs, sandbox), file=name)
            for name, programs in list(distinct.values())[:MAX_FILES_RUN]
        ]
        best = max(
            results, key=lambda result: (result.total, sum(v.status != "not attempted" for v in result.verdicts))
        )

        lost = [verdict.part for verdict in best.verdicts if verdict.status != "passed"]
        if others := [name for name, _ in extracted if name != best.file]:
            best.notes.insert(0, f"Chose {best.file}, the highest-scoring file, over {clipped(listed(others))}.")
        if not answers:
            best.doubt(lost, f"{best.file} defines none of the three functions; it may be the wrong file.")
        if may_be_several and len(distinct) > 1:
            best.doubt(list(PARTS), "The names of these files suggest different students. If so, give each a folder.")
        if work.problems:
            best.doubt(lost, f"{'; '.join(work.problems[:3])}.")
        if work.unread or len(distinct) > MAX_FILES_RUN:
            best.doubt(lost, "There were too many files to try them all.")
        for other in (result for result in results if result is not best):
            hopeful = {verdict.part for verdict in other.verdicts if verdict.status == "passed"} | {*other.undecided}
            if better := [part for part in lost if part in hopeful]:
                best.doubt(better, f"{named_parts(better)}: {other.file} may do better.")
        return best

    def mark(self, cells: list[Cell], sandbox: Sandbox) -> Result:
        return self._mark(extract(cells), sandbox)

    def mark_function(self, name: str, program: Program, sandbox: Sandbox) -> list[Verdict]:
        key, parts = self._keys[name], parts_of(TASKS[name])
        try:
            if program.steps:
                run = sandbox.run(name, program.steps, self._cases[name], self._seconds)
            else:
                run = failed_run(Failure("undefined"), len(key.cases))
            verdicts = judge(key, run, parts, self._points)
            # Forking is most of our own cost, so a child that got everything right serves the next function too.
            if any(verdict.status != "passed" for verdict in verdicts):
                sandbox.reset()
        except OSError as error:
            return grader_fault(error, parts, self._points)
        return verdicts

    def _mark(self, programs: dict[str, Program], sandbox: Sandbox) -> Result:
        result = Result()
        try:
            for name, program in programs.items():
                verdicts = self.mark_function(name, program, sandbox)
                if program.broken_latest:
                    verdicts = self._with_syntax_error(name, program.broken_latest.syntax_failure(), verdicts, result)
                result.verdicts += verdicts
                result.code[name] = clipped(program.code, MAX_CODE_KEPT)
                if stuck := [verdict for verdict in verdicts if verdict.status in ("could not run", "grader fault")]:
                    result.doubt([verdict.part for verdict in stuck], stuck[0].findings[0].cause)
        finally:
            sandbox.reset()
        return result

    def _with_syntax_error(self, name: str, error: Failure, verdicts: list[Verdict], result: Result) -> list[Verdict]:
        """As in the notebook, an earlier definition stands if the latest cannot be read."""
        key = self._keys[name]
        broken = judge(key, failed_run(error, len(key.cases)), parts_of(TASKS[name]), self._points)
        note = f"The latest {name} has a syntax error in {error.message}."
        if any(verdict.status == "passed" for verdict in verdicts):
            result.doubt([verdict.part for verdict in verdicts], f"{note} An earlier definition was marked.")
        else:
            result.notes.append(note)
        return [v if v.status in ("passed", "grader fault") else b for v, b in zip(verdicts, broken, strict=True)]
