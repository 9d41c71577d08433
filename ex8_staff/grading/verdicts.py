"""Runs a submission's files, and picks the attempt that each part's verdict is about."""

import re
from dataclasses import replace
from itertools import chain

from ex8.calling.answers import Failure, failed_run
from ex8.english import clipped, listed, named_parts
from ex8.judge import judge, notes_on
from ex8.judging.verdict import Verdict
from ex8_staff.grading.trial import Document, Trial
from ex8_staff.model.records import Result
from ex8_staff.sandbox.protocol import Attempt
from ex8_staff.sandbox.statements import ANY_NAME

MAX_FILES_RUN = 8
MAX_CODE_SHOWN = 20_000


def run_all(trial: Trial, found: list[Document], result: Result) -> None:
    """Each file while a part is still lost; then what ran out of time; then the places where Jupyter does not look."""

    def may_help(document: Document) -> bool:
        names = "|".join({trial.scheme.parts[number].function for number in trial.lost})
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
        trial.run_with_other_star_import(document)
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


def add_verdicts(result: Result, trial: Trial, found: list[Document]) -> list[tuple[Attempt, list[int]]]:
    """Returns the wrong attempts that the verdicts are about, each with its parts."""
    keys, parts, points = trial.scheme.keys, trial.scheme.parts, trial.scheme.points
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
