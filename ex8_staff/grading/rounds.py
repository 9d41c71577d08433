"""Decides which of a submission's files are run, and how often, before a part is lost."""

import re

from ex8.english import clipped, listed
from ex8_staff.grading.trial import Document, Trial
from ex8_staff.model.records import Result
from ex8_staff.running.messages import Attempt

MAX_FILES_RUN = 8


def run_rounds(trial: Trial, documents: list[Document], result: Result) -> None:
    """Each file while a part is still lost; then what ran out of time; then the places where Jupyter does not look."""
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
        if _ran_out_of_time(document, trial.lost):
            trial.run(document, patient=True)
        trial.run_with_other_star_import(document)

    for document in ran:
        if document.passed_over and trial.lost:
            for part, attempt in trial.run_generously(document).items():
                result.ask([part], _right_but_not_counted(document, attempt))


def _may_help(document: Document, trial: Trial) -> bool:
    """Whether it names the function of a lost part, or registers any."""
    functions = {trial.scheme.parts[number].function for number in trial.lost}
    if not functions:
        return False
    pattern = rf"\b({'|'.join(functions)})\b|grader\["
    return any(re.search(pattern, cell.source) for cell in document.cells)


def _ran_out_of_time(document: Document, parts: list[int]) -> bool:
    failures = []
    for part in parts:
        for attempt in document.attempts_at(part):
            failures.append(attempt.handicap)
            failures += [answer.failure for answer in attempt.run.answers]
    return any(failure and failure.kind == "timeout" for failure in failures)


def _right_but_not_counted(document: Document, attempt: Attempt) -> str:
    if attempt.name == attempt.wanted:
        why = "Jupyter would not run all of it: some is text, or lies in a cell with an error"
    else:
        why = f"it is called {clipped(attempt.name, 60)}, and is not registered for that"
    cells = [piece.place.partition(", line")[0] for piece in attempt.code]
    places = clipped(listed(dict.fromkeys(cells)))
    return f"{document.name} has a right {attempt.wanted} ({places}), but {why}. To count it, override the part."
