"""Grades a stored submission. Files and the endpoint's submissions take this one way."""

import hashlib
from dataclasses import replace
from functools import cache

from ex8.parts import for_code
from ex8_staff.gradebook.policy import Policy
from ex8_staff.grading.marker import mark, our_fault
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.records import Result, ResultSummary, Submission
from ex8_staff.paths import STAFF, STUDENT
from ex8_staff.running.runner import OutOfTime, Sandbox
from ex8_staff.store import ledger
from ex8_staff.store.course import Course


class Grading:
    def __init__(self, course: Course, before: "Grading | None" = None) -> None:
        settings = course.settings()
        self._course, policy = course, Policy.of(settings, course)
        policy.folder.require_checked()
        self.scheme = MarkScheme(policy.folder, for_code(policy.points), policy.seconds, settings["seed"])
        if before and before.scheme == self.scheme:  # which has its keys drawn already
            self.scheme = before.scheme
        # A result with another is out of date.
        self.fingerprint = f"{_version()} {policy.folder.version} {policy.seconds:g} {list(self.scheme.points)}"
        self.again_up_to = settings.get("again_up_to", 0)  # results up to this one are to be replaced

    def behind(self) -> list[Submission]:
        """Those with a result that a server should replace by itself."""
        stale = ledger.read_due(self._course, self.fingerprint)
        outcomes = ledger.read_results(self._course) if stale else {}
        return [own for own in stale if own.id in outcomes and self._is_behind(outcomes[own.id][-1])]

    def is_due(self, submission: Submission) -> bool:
        outcomes = ledger.read_results(self._course, [submission.id]).get(submission.id)
        return not outcomes or self._is_behind(outcomes[-1])

    def _is_behind(self, outcome: ResultSummary) -> bool:
        lacks_a_part = outcome.statuses and self.scheme.points.keys() - outcome.statuses.keys()
        return bool(lacks_a_part) or outcome.id <= self.again_up_to

    def result(self, submission: Submission, sandbox: Sandbox, hurry: float = 0) -> Result:
        scheme, work = self.scheme, ledger.read_work(self._course, submission.id)
        if submission.label.route == "endpoint":  # it answers as often as it is asked, so its cases must not repeat
            scheme = replace(scheme, seed=f"{scheme.seed} {submission.id}")
        try:
            return mark(work, scheme, sandbox, hurry)
        except (OutOfTime, InterruptedError):
            raise
        except Exception as error:  # one odd file must not stop the class
            return our_fault(error, scheme)

    def keep(self, graded: list[tuple[Submission, Result]]) -> None:
        ledger.add_results(self._course, [(own.id, "" if r.retry else self.fingerprint, r) for own, r in graded])
        digest = self.scheme.folder.digest
        if digest and digest != self._course.get("exercise")["copy"]:  # the copy changed while these were marked
            self._course.set(again_up_to=ledger.newest_result(self._course))


@cache
def _version() -> str:
    """Of all the engine's code that a verdict depends on."""
    folders = (STUDENT, *(STAFF / name for name in ("grading", "sandbox", "exercise")))
    paths = [path for folder in folders for path in folder.rglob("*.py")]
    return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in paths))).hexdigest()[:16]
