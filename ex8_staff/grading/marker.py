"""Marks one submission, and says what a person would have to settle."""

import re
import time
from dataclasses import replace
from itertools import chain

from ex8.calling.answers import Failure, failed_run
from ex8.english import clipped, listed, named_parts
from ex8.judging.judge import grader_fault, judge, notes_on
from ex8.judging.verdict import Verdict
from ex8.written import MAX_ANSWER, answers_in
from ex8_staff.course.records import Question, Result
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.grading.pointing import pointing_at_lines
from ex8_staff.grading.standard import Standard
from ex8_staff.grading.trial import Document, Trial
from ex8_staff.sandbox.protocol import Attempt
from ex8_staff.sandbox.runner import OutOfTime, Sandbox, Stopped
from ex8_staff.sandbox.statements import ANY_NAME
from ex8_staff.submissions.work import Work

MAX_FILES_RUN = 8
MAX_CODE_SHOWN = 20_000
ELSEWHERE = "[Nothing is under the heading of this question. This text was added elsewhere.]"


def mark(work: Work, standard: Standard, sandbox: Sandbox, hurry: float = 0) -> Result:
    """With `hurry`, raises OutOfTime if that many seconds are not enough."""
    trial = Trial(work, standard, sandbox, time.monotonic() + (hurry or 40 * standard.seconds + 120))
    result, found = Result(answers=_answers(work, standard.folder)), trial.documents()
    try:
        _run_all(trial, found, result)
    except Stopped as reason:
        if hurry and isinstance(reason, OutOfTime):
            raise
        result.ask(trial.lost, f"The work was not run to its end: {reason}.")
        result.retry = True
    except InterruptedError:
        raise
    except OSError as error:
        return replace(our_fault(error, standard), answers=result.answers)

    if not trial.earned and not any(document.wrong for document in found):
        if work.problems or not found:
            result.ask(list(standard.parts) if work.problems else [], _sentence(work.problems))
            return replace(result, notes=[] if work.problems else ["No file was submitted."])
        if not result.questions:
            result.ask(trial.lost, f"{found[0].name} defines none of the functions. Is it the wrong file?")
    for attempt, parts in _add_verdicts(result, trial, found):
        result.verdicts = pointing_at_lines(result.verdicts, attempt, parts, standard.folder, sandbox)
    if work.extras and all(verdict.status == "not attempted" for verdict in result.verdicts):
        result.ask(trial.lost, f"{found[0].name} is untouched, so the work may be elsewhere: {_sentence(work.extras)}")
    result.ask(trial.lost if work.problems else [], _sentence(work.problems))
    return result


def _answers(work: Work, folder: ExerciseFolder) -> dict[str, str]:
    """All that a marker must read: each file's answer or, with none, any text that they added elsewhere."""
    if work.answers is not None:
        return work.answers
    by_file = {
        file: answers_in([(cell.id, cell.source) for cell in cells], folder.written)
        for file, cells in work.notebooks.items()
    }
    placed = {line for own in by_file.values() for text in own.values() for line in text.split("\n")}
    texts = (cell.source for cells in work.notebooks.values() for cell in cells if cell.kind == "text")
    stray = [
        line for text in texts for line in folder.added_to(text) if line.strip() not in placed and line not in placed
    ]
    found = {}
    for name in folder.exercise.questions:
        files = {own[name]: file for file, own in by_file.items() if name in own}
        if len(files) > 1:
            found[name] = "\n\n".join(f"[In {file}]\n{text}" for text, file in files.items())
        elif files or stray:
            found[name] = "".join(files) or clipped("\n".join([ELSEWHERE, *dict.fromkeys(stray)]), MAX_ANSWER)
    return found


def our_fault(error: Exception, standard: Standard) -> Result:
    verdicts = grader_fault(error, list(standard.parts.values()), standard.points)
    return Result(verdicts, questions=[Question(list(standard.parts), verdicts[0].findings[0].cause)], retry=True)


def _run_all(trial: Trial, found: list[Document], result: Result) -> None:
    """Each file while a part is still lost; then what ran out of time; then the places where Jupyter does not look."""

    def may_help(document: Document) -> bool:
        names = "|".join({trial.standard.parts[number].function for number in trial.lost})
        return bool(names) and any(re.search(rf"\b({names})\b|grader\[", cell.source) for cell in document.cells)

    ran: list[Document] = []
    for document in found:
        if len(ran) == MAX_FILES_RUN and may_help(document):
            result.ask(trial.lost, f"Only {MAX_FILES_RUN} of the files were run. Is the work in {document.name}?")
            break
        if not ran or may_help(document):
            ran.append(document)
            trial.run(document)
    for document in ran:
        if any(_ran_out_of_time(attempt) for number in trial.lost for attempt in _attempts(document, number)):
            trial.run(document, patient=True)
    for document in (document for document in ran if document.passed_over and trial.lost):
        for number, (_, attempt) in trial.run_generously(document).items():
            why = "Jupyter would not run all of it: some is text, or lies in a cell with an error"
            if attempt.name != attempt.task:
                why = f"it is called {clipped(attempt.name, 60)}, and is not registered for that"
            places = clipped(listed(dict.fromkeys(place.partition(", line")[0] for place, _ in attempt.code)))
            found_there = f"{document.name} has a right {attempt.task} ({places}), but {why}."
            result.ask([number], f"{found_there} To count it, override the part.")


def _attempts(document: Document, part: int) -> list[Attempt]:
    """A star import that failed may have held the function, unless the student went on to define it."""
    attempts = [attempt for attempt in chain(*document.wrong.values()) if part in attempt.parts]
    return [attempt for attempt in attempts if attempt.name != ANY_NAME or attempt is attempts[-1]]


def _is_blank(verdict: Verdict) -> bool:
    return all(finding.name == "blank" for finding in verdict.findings)


def _ran_out_of_time(attempt: Attempt) -> bool:
    failures = [attempt.handicap, *(answer.failure for answer in attempt.run.answers)]
    return any(failure and failure.kind == "timeout" for failure in failures)


def _add_verdicts(result: Result, trial: Trial, found: list[Document]) -> list[tuple[Attempt, list[int]]]:
    """Returns the wrong attempts that the verdicts are about, each with its parts."""
    keys, parts, points = trial.standard.keys, trial.standard.parts, trial.standard.points
    judged: dict[int, dict[int, Verdict]] = {}

    def verdict_on(attempt: Attempt, part: int) -> Verdict:
        if id(attempt) not in judged:  # its parts together, so that a mistake which sinks several is told once
            verdicts = judge(keys[attempt.task], attempt.run, [parts[n] for n in sorted(set(attempt.parts))], points)
            judged[id(attempt)] = {int(verdict.part): replace(verdict, code=_code(attempt)) for verdict in verdicts}
        return judged[id(attempt)][part]

    undefined = {
        name: Attempt(
            name,
            name,
            [number for number, part in parts.items() if part.function == name],
            failed_run(Failure("undefined"), len(keys[name].cases)),
        )
        for name in keys
    }
    elsewhere: dict[str, list[int]] = {}
    wrong: dict[int, tuple[Attempt, list[int]]] = {}
    for number, part in parts.items():
        if number in trial.earned:
            document, attempt = trial.earned[number]
            notes = notes_on(keys[part.function].task, attempt.run, failed=False)
            result.verdicts.append(
                Verdict(number, "passed", points[number], [], notes, _code(attempt), title=part.title)
            )
            if document is not found[0]:
                elsewhere.setdefault(document.name, []).append(number)
            continue
        attempts = [attempt for document in found for attempt in reversed(_attempts(document, number))]
        shown = min(
            attempts,
            key=lambda attempt: (attempt.incidental, _is_blank(verdict_on(attempt, number)), attempt.name == ANY_NAME),
            default=undefined[part.function],
        )
        result.verdicts.append(verdict_on(shown, number))
        wrong.setdefault(id(shown), (shown, []))[1].append(number)
        for attempt in (attempt for attempt in attempts if attempt.name != ANY_NAME or attempt is shown):
            if doubt := _doubt(attempt, verdict_on(attempt, number)):
                result.ask([number], doubt)
                result.retry = True
    result.notes += [f"{named_parts(own)}: earned by {name}." for name, own in elsewhere.items()]
    return list(wrong.values())


def _code(attempt: Attempt) -> str:
    return clipped("\n\n".join(f"# {place}\n{text}" for place, text in attempt.code), MAX_CODE_SHOWN)


def _doubt(attempt: Attempt, verdict: Verdict) -> str:
    if verdict.status in ("could not run", "grader fault"):
        return verdict.findings[0].cause
    if attempt.handicap and not _is_blank(verdict):
        failure = attempt.handicap
        reason = f"{failure.error or failure.kind}: {failure.message}"
        return f"{attempt.task} is wrong here, but relies on a statement that could not finish ({reason})."
    return ""


def _sentence(problems: list[str]) -> str:
    return f"{'; '.join(problems[:3])}."
