"""Marks one submission, and says what a person would have to settle."""

import time
from dataclasses import replace

from ex8.judge import grader_fault
from ex8_staff.formats.submissions.functions import foreign_names
from ex8_staff.grading.answers import written_answers
from ex8_staff.grading.claims import ask_about_claims
from ex8_staff.grading.mistakes import add_mistakes
from ex8_staff.grading.pointing import pointing_at_lines
from ex8_staff.grading.rounds import run_rounds
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.grading.trial import Document, Trial
from ex8_staff.grading.verdicts import WrongAttempt, add_verdicts, is_a_stub
from ex8_staff.model.records import GraderDoubt, Result
from ex8_staff.model.work import Work
from ex8_staff.running.runner import OutOfTime, Sandbox, Stopped

# A whole submission is given this many times the time limit, and then the spare seconds.
TIME_LIMITS_IN_ALL = 40
SPARE_SECONDS = 120
MAX_PROBLEMS_NAMED = 3
WRONG_FILE = "{} defines none of the functions. Is it the wrong file?"


def mark(work: Work, scheme: MarkScheme, sandbox: Sandbox, hurry: float = 0, lines_can_wait: bool = False) -> Result:
    """Run the work and judge each part. With `hurry`, raises OutOfTime if that many seconds are not enough.

    If `lines_can_wait`, the result may not yet point at the lines that hold its mistakes.
    """
    seconds = hurry or TIME_LIMITS_IN_ALL * scheme.seconds + SPARE_SECONDS
    trial = Trial(work, scheme, sandbox, deadline=time.monotonic() + seconds)
    result = Result(answers=written_answers(work, scheme.folder.written, scheme.folder.notebook.added_to))
    documents = trial.documents()
    try:
        run_rounds(trial, documents, result, is_hurried=bool(hurry))
    except Stopped as reason:
        if hurry and isinstance(reason, OutOfTime):
            raise
        result.ask(trial.lost, f"The work was not run to its end: {reason}.")
        result.retry = True
    except InterruptedError:
        raise
    except OSError as error:
        return replace(our_fault(error, scheme), answers=result.answers)

    found_a_function = trial.earned or any(document.wrong for document in documents)
    if not found_a_function:
        if work.problems:
            result.ask(list(scheme.parts), _sentence(work.problems))
            return result
        if not documents:
            return replace(result, notes=["No file was submitted."])
        if not result.doubts:
            result.ask(trial.lost, WRONG_FILE.format(documents[0].name))

    was_disturbed = result.retry
    wrong_attempts = add_verdicts(result, trial, documents)
    if _doubts_only_time(result, documents):  # it would use the same CPU time on another day
        result.retry = was_disturbed
    for wrong in wrong_attempts:
        if not lines_can_wait or result.retry or _may_prove_wrong(wrong, result, scheme):
            result.verdicts = pointing_at_lines(result.verdicts, wrong.attempt, wrong.parts, scheme.folder, sandbox)
    is_untouched = _is_untouched(result)
    # Another exercise's notebook registers its functions under the same numbers, and they would all be wrong here.
    if not (trial.earned or is_untouched or result.doubts) and foreign_names(work, scheme.folder):
        result.ask(trial.lost, WRONG_FILE.format(documents[0].name))
    if work.extras and is_untouched:
        untouched = documents[0].name
        result.ask(trial.lost, f"{untouched} is untouched, so the work may be elsewhere: {_sentence(work.extras)}")
    if work.problems:
        result.ask(trial.lost, _sentence(work.problems))
    ask_about_claims(work, result)
    try:
        add_mistakes(result, trial, wrong_attempts, documents)
    except OutOfTime:
        if hurry:
            raise
        result.retry = True
    return result


def our_fault(error: Exception, scheme: MarkScheme) -> Result:
    """The result when grading itself failed: no mark, and it is to be tried again."""
    verdicts = grader_fault(error, list(scheme.parts.values()), scheme.points)
    doubt = GraderDoubt(list(scheme.parts), verdicts[0].findings[0].cause)
    return Result(verdicts, doubts=[doubt], retry=True)


def _doubts_only_time(result: Result, documents: list[Document]) -> bool:
    """Whether every part that is in doubt ran out of time."""
    out_of_time = set()
    for document in documents:
        out_of_time |= document.out_of_time
    return all(out_of_time.issuperset(doubt.parts) for doubt in result.doubts)


def _may_prove_wrong(wrong: WrongAttempt, result: Result, scheme: MarkScheme) -> bool:
    """The search can show that a part which looks unattempted is wrong. The doubts and the mistake's id go by that."""
    if is_a_stub(wrong.attempt, scheme):
        return False
    return any(verdict.status == "not attempted" for verdict in result.verdicts if verdict.part in wrong.parts)


def _is_untouched(result: Result) -> bool:
    return all(verdict.status == "not attempted" for verdict in result.verdicts)


def _sentence(problems: list[str]) -> str:
    return "; ".join(problems[:MAX_PROBLEMS_NAMED]) + "."
