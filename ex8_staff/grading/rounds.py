"""Decides which of a submission's files are run, and how often, before a part is lost."""

import re
import time

from ex8.calling.timelimit import IMPORT_SECONDS, WALL_FACTOR
from ex8.english import clipped, listed
from ex8_staff.grading.trial import SECOND_RUN_FACTOR, Document, Trial
from ex8_staff.model.records import Result
from ex8_staff.running.messages import Attempt
from ex8_staff.running.runner import OutOfTime

MAX_FILES_RUN = 8


def run_rounds(trial: Trial, documents: list[Document], result: Result, is_hurried: bool = False) -> None:
    """Each file while a part is still lost; then what ran out of time; then the places where Jupyter does not look.

    If it `is_hurried`, work that needs the long second run raises OutOfTime.
    """
    ran: list[Document] = []
    for document in documents:
        is_first = not ran
        if not is_first and not _may_help(document, trial):
            continue
        if len(ran) == MAX_FILES_RUN:
            result.ask(trial.lost, f"Only {MAX_FILES_RUN} of the files were run. Is the work in {document.name}?")
            break
        ran.append(document)
        trial.run(document)

    for document in ran:
        if _lacks_time(trial, document):
            if is_hurried:
                raise OutOfTime("it needs a second run")
            _run_patiently(trial, document, result)
        if _may_gain(trial, document):
            trial.run_with_other_star_import(document)

    for document in ran:
        if document.passed_over and _may_gain(trial, document):
            for part, attempt in trial.run_generously(document).items():
                result.ask([part], _right_but_not_counted(document, attempt))


def _may_help(document: Document, trial: Trial) -> bool:
    """Whether it names the function of a lost part, or registers any."""
    functions = {trial.scheme.parts[number].function for number in trial.lost}
    if not functions:
        return False
    pattern = rf"\b({'|'.join(functions)})\b|grader\["
    return any(re.search(pattern, cell.source) for cell in document.cells)


def _run_patiently(trial: Trial, document: Document, result: Result) -> None:
    """A call is stopped by its CPU time or, much later, by the clock. Only the clock depends on how busy we are."""
    started = time.monotonic()
    trial.run(document, patient=True)
    soonest_by_the_clock = min(WALL_FACTOR * SECOND_RUN_FACTOR * trial.scheme.seconds, IMPORT_SECONDS)
    if _lacks_time(trial, document) and time.monotonic() - started >= soonest_by_the_clock:
        result.retry = True


def _lacks_time(trial: Trial, document: Document) -> bool:
    return not document.out_of_time.isdisjoint(trial.lost)


def _may_gain(trial: Trial, document: Document) -> bool:
    """Whether another way of running it is worth the wait."""
    return bool(trial.lost) and not document.is_endless(trial.lost)


def _right_but_not_counted(document: Document, attempt: Attempt) -> str:
    if attempt.name == attempt.wanted:
        why = "Jupyter would not run all of it: some is text, or lies in a cell with an error"
    else:
        why = f"it is called {clipped(attempt.name, 60)}, and is not registered for that"
    cells = [piece.place.partition(", line")[0] for piece in attempt.code]
    places = clipped(listed(dict.fromkeys(cells)))
    return f"{document.name} has a right {attempt.wanted} ({places}), but {why}. To count it, override the part."
