"""Reads a student's files, and settles which of them counts."""

from dataclasses import dataclass, field, replace

from ex8.parts import PARTS
from ex8.verdict import passed_parts
from ex8.words import clipped, listed, named_parts
from ex8_staff.grading.marker import Marker, Result
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.submissions.extract import Program, extract
from ex8_staff.submissions.files import File, Unreadable
from ex8_staff.submissions.find import Submission
from ex8_staff.submissions.read import Cell, read_cells

MAX_FILES_READ = 40
MAX_FILES_RUN = 6


@dataclass
class Work:
    """A submission's files, read."""

    may_be_several: bool
    unread: int  # notebooks and scripts past the limit
    readable: list[tuple[str, list[Cell]]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)  # such as a PDF beside the notebook


def read_work(submission: Submission) -> Work:
    files = sorted(submission.files, key=_least_likely_last)
    work = Work(submission.may_be_several, sum(map(_is_code, files[MAX_FILES_READ:])))
    for file in files[:MAX_FILES_READ]:
        try:
            assert file.load
            work.readable.append((file.name, read_cells(file.name, file.load())))
        except Unreadable as problem:
            (work.problems if _is_code(file) or not work.readable else work.extras).append(f"{file.name} {problem}")
    return work


def mark_work(work: Work, marker: Marker, sandbox: Sandbox) -> Result:
    """Of several files, the one that scores highest counts."""
    extracted = [(name, extract(cells)) for name, cells in work.readable]
    answers = [(name, programs) for name, programs in extracted if any(p.defined for p in programs.values())]
    if not extracted or (work.problems and not answers):
        return Result(notes=[_sentence(work.problems or ["No file was submitted"])])
    distinct: dict[tuple[str, ...], tuple[str, dict[str, Program]]] = {}
    for name, programs in answers or extracted[:1]:
        distinct.setdefault(tuple(program.code for program in programs.values()), (name, programs))
    tried = list(distinct.values())[:MAX_FILES_RUN]
    results = [replace(marker.mark(programs, sandbox), file=name) for name, programs in tried]
    best = max(results, key=lambda result: (result.total, _attempted(result)))

    lost = [verdict.part for verdict in best.verdicts if verdict.status != "passed"]
    if others := [name for name, _ in extracted if name != best.file]:
        best.notes.insert(0, f"Chose {best.file}, the highest-scoring file, over {clipped(listed(others))}.")
    if not answers:
        best.doubt(lost, f"{best.file} defines none of the three functions; it may be the wrong file.")
    elif work.extras and not _attempted(best):
        best.doubt(lost, f"{best.file} is untouched, so the work may be elsewhere: {_sentence(work.extras)}")
    if work.may_be_several and len(distinct) > 1:
        best.doubt(list(PARTS), "The names of these files suggest different students. If so, give each a folder.")
    if work.problems:
        best.doubt(lost, _sentence(work.problems))
    if work.unread or len(tried) < len(distinct):
        best.doubt(lost, "There were too many files to try them all.")
    for other in (result for result in results if result is not best):
        hopeful = {*passed_parts(other.verdicts), *other.undecided}
        if better := [part for part in lost if part in hopeful]:
            best.doubt(better, f"{named_parts(better)}: {other.file} may do better.")
    return best


def _is_code(file: File) -> bool:
    return file.name.lower().endswith((".ipynb", ".py", ".zip"))


def _least_likely_last(file: File) -> tuple[int, ...]:
    return not _is_code(file), "8" not in file.parts[-1], file.name.endswith(".py"), len(file.name)


def _attempted(result: Result) -> int:
    return sum(verdict.status != "not attempted" for verdict in result.verdicts)


def _sentence(problems: list[str]) -> str:
    return f"{'; '.join(problems[:3])}."
