"""Picks the attempt that each part's verdict is about, once the files have been run."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ex8.calling.answers import Failure, failed_run
from ex8.english import clipped, named_parts
from ex8.judge import judge, notes_on
from ex8.judging.stubs import is_untouched
from ex8.judging.verdict import Verdict
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.grading.trial import Document, Trial
from ex8_staff.model.records import Result
from ex8_staff.running.messages import Attempt
from ex8_staff.running.statements import ANY_NAME

MAX_CODE_SHOWN = 20_000


@dataclass
class WrongAttempt:
    attempt: Attempt
    parts: list[int]  # those whose verdicts are about it


class _Drawbacks(NamedTuple):
    """Reasons not to show an attempt, the weightiest first. Among equals, the latest attempt is shown."""

    is_incidental: bool
    is_blank: bool
    is_star_import: bool


class _WrongVerdicts:
    """Judges each attempt once, on all its parts together, so that a mistake which sinks several is told once."""

    def __init__(self, scheme: MarkScheme) -> None:
        self._scheme = scheme
        self._by_attempt_id: dict[int, dict[int, Verdict]] = {}

    def on(self, attempt: Attempt, part: int) -> Verdict:
        if id(attempt) not in self._by_attempt_id:
            parts = [self._scheme.parts[number] for number in sorted(set(attempt.parts))]
            untouched = is_a_stub(attempt, self._scheme)
            verdicts = judge(self._scheme.keys[attempt.task], attempt.run, parts, self._scheme.points, untouched)
            code = _code(attempt)
            self._by_attempt_id[id(attempt)] = {int(verdict.part): replace(verdict, code=code) for verdict in verdicts}
        return self._by_attempt_id[id(attempt)][part]

    def best_to_show(self, attempts: list[Attempt], part: int) -> Attempt:
        def drawbacks(attempt: Attempt) -> _Drawbacks:
            return _Drawbacks(attempt.incidental, _is_blank(self.on(attempt, part)), attempt.name == ANY_NAME)

        return min(attempts, key=drawbacks)


def add_verdicts(result: Result, trial: Trial, documents: list[Document]) -> list[WrongAttempt]:
    """Give the result a verdict on each part. Returns the wrong attempts that those verdicts are about."""
    scheme = trial.scheme
    verdicts = _WrongVerdicts(scheme)
    undefined = {task: _undefined(task, scheme) for task in scheme.keys}
    parts_by_other_file: dict[str, list[int]] = {}
    wrong_by_id: dict[int, WrongAttempt] = {}
    for number, part in scheme.parts.items():
        if number in trial.earned:
            earned = trial.earned[number]
            result.verdicts.append(_passed(number, earned.attempt, scheme))
            if earned.document is not documents[0]:
                parts_by_other_file.setdefault(earned.document.name, []).append(number)
            continue

        attempts: list[Attempt] = []
        for document in documents:
            attempts += reversed(document.attempts_at(number))
        shown = verdicts.best_to_show(attempts, number) if attempts else undefined[part.task]
        result.verdicts.append(verdicts.on(shown, number))
        wrong_by_id.setdefault(id(shown), WrongAttempt(shown, [])).parts.append(number)

        for attempt in attempts:
            if attempt.name == ANY_NAME and attempt is not shown:
                continue
            doubt = _doubt(attempt, verdicts.on(attempt, number))
            if doubt:
                result.ask([number], doubt)
                result.retry = True

    for file, parts in parts_by_other_file.items():
        result.notes.append(f"{named_parts(parts)}: earned by {file}.")
    return list(wrong_by_id.values())


def is_a_stub(attempt: Attempt, scheme: MarkScheme) -> bool:
    """Whether it is still as the handout has it."""
    stub = scheme.folder.notebook.stub(attempt.wanted)
    return is_untouched([piece.text for piece in attempt.code], attempt.wanted, stub)


def _passed(number: int, attempt: Attempt, scheme: MarkScheme) -> Verdict:
    part = scheme.parts[number]
    notes = notes_on(scheme.keys[part.task].task, attempt.run, failed=False)
    return Verdict(number, "passed", scheme.points[number], [], notes, _code(attempt), title=part.title)


def _undefined(task: str, scheme: MarkScheme) -> Attempt:
    """Stands for a function that no file defines."""
    parts = [number for number, part in scheme.parts.items() if part.task == task]
    run = failed_run(Failure("undefined"), len(scheme.keys[task].cases))
    return Attempt(task, scheme.keys[task].task.name, parts, run)


def _is_blank(verdict: Verdict) -> bool:
    return all(finding.name == "blank" for finding in verdict.findings)


def _code(attempt: Attempt) -> str:
    pieces = [f"# {piece.place}\n{piece.text}" for piece in attempt.code]
    return clipped("\n\n".join(pieces), MAX_CODE_SHOWN)


def _doubt(attempt: Attempt, verdict: Verdict) -> str:
    """Why the attempt may have been right on the student's computer, if it may."""
    if verdict.status in ("could not run", "grader fault"):
        return verdict.findings[0].cause
    if attempt.handicap and not _is_blank(verdict):
        failure = attempt.handicap
        reason = f"{failure.error or failure.kind}: {failure.message}"
        return f"{attempt.wanted} is wrong here, but relies on a statement that could not finish ({reason})."
    return ""
