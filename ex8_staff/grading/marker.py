"""Marks one submission, and says what a person would have to settle."""

import time
from dataclasses import replace

from ex8.judge import grader_fault
from ex8.written import answers_in, within_limit
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.read import MAX_TEXT
from ex8_staff.grading.claims import ask_about_claims
from ex8_staff.grading.pointing import pointing_at_lines
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.grading.trial import Trial
from ex8_staff.grading.verdicts import add_verdicts, run_all
from ex8_staff.model.records import GraderDoubt, Result
from ex8_staff.model.work import Work
from ex8_staff.sandbox.runner import OutOfTime, Sandbox, Stopped

ELSEWHERE = "[Nothing is under the heading of this question. This text was added elsewhere.]"
CUT_CELL = f"[A text cell of this notebook is over the limit of {MAX_TEXT:,} characters, and its end is cut off.]"


def mark(work: Work, scheme: MarkScheme, sandbox: Sandbox, hurry: float = 0) -> Result:
    """With `hurry`, raises OutOfTime if that many seconds are not enough."""
    trial = Trial(work, scheme, sandbox, time.monotonic() + (hurry or 40 * scheme.seconds + 120))
    result, found = Result(answers=_answers(work, scheme.folder)), trial.documents()
    try:
        run_all(trial, found, result)
    except Stopped as reason:
        if hurry and isinstance(reason, OutOfTime):
            raise
        result.ask(trial.lost, f"The work was not run to its end: {reason}.")
        result.retry = True
    except InterruptedError:
        raise
    except OSError as error:
        return replace(our_fault(error, scheme), answers=result.answers)

    if not trial.earned and not any(document.wrong for document in found):
        if work.problems or not found:
            result.ask(list(scheme.parts) if work.problems else [], _sentence(work.problems))
            return replace(result, notes=[] if work.problems else ["No file was submitted."])
        if not result.doubts:
            result.ask(trial.lost, f"{found[0].name} defines none of the functions. Is it the wrong file?")
    for attempt, parts in add_verdicts(result, trial, found):
        result.verdicts = pointing_at_lines(result.verdicts, attempt, parts, scheme.folder, sandbox)
    if work.extras and all(verdict.status == "not attempted" for verdict in result.verdicts):
        result.ask(trial.lost, f"{found[0].name} is untouched, so the work may be elsewhere: {_sentence(work.extras)}")
    result.ask(trial.lost if work.problems else [], _sentence(work.problems))
    ask_about_claims(work, result)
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
    texts = [cell.source for cells in work.notebooks.values() for cell in cells if cell.kind == "text"]
    stray = [
        line for text in texts for line in folder.added_to(text) if line.strip() not in placed and line not in placed
    ]
    found = {}
    for name in folder.exercise.questions:
        files = {own[name]: file for file, own in by_file.items() if name in own}
        if len(files) > 1:
            found[name] = "\n\n".join(f"[In {file}]\n{text}" for text, file in files.items())
        elif files or stray:
            found[name] = "".join(files) or within_limit("\n".join([ELSEWHERE, *dict.fromkeys(stray)]))
        elif any(len(text) >= MAX_TEXT for text in texts):  # the answer may have been in what was cut
            found[name] = CUT_CELL
    return found


def our_fault(error: Exception, scheme: MarkScheme) -> Result:
    verdicts = grader_fault(error, list(scheme.parts.values()), scheme.points)
    return Result(verdicts, doubts=[GraderDoubt(list(scheme.parts), verdicts[0].findings[0].cause)], retry=True)


def _sentence(problems: list[str]) -> str:
    return f"{'; '.join(problems[:3])}."
