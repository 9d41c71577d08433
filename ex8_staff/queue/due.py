"""Grades a stored submission. Files and the endpoint's submissions take this one way."""

import hashlib
from dataclasses import replace
from functools import cache

from ex8.parts import for_code
from ex8_staff.exercise.snapshot import require_ready
from ex8_staff.gradebook.policy import Policy
from ex8_staff.grading.marker import mark, our_fault
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.records import Result, ResultSummary, Submission
from ex8_staff.paths import STAFF, STUDENT
from ex8_staff.queue.again import AGAIN_UP_TO, grade_again
from ex8_staff.running.runner import OutOfTime, Sandbox
from ex8_staff.store import results
from ex8_staff.store.assignments import Assignment
from ex8_staff.store.submissions import read_work

WITHOUT_LINES = "without lines"  # in place of a fingerprint, so that the result is replaced
DECIDING_FOLDERS = ("grading", "running", "sandbox", "exercise")  # of the staff's code


class Grading:
    """Grades one assignment's submissions, by its settings as they were when this was made."""

    def __init__(self, assignment: Assignment, before: "Grading | None" = None) -> None:
        self._assignment = assignment
        self.revision = assignment.revision()
        policy = Policy.of(assignment.course, assignment.settings())
        require_ready(policy.folder)
        self.scheme = MarkScheme(policy.folder, for_code(policy.points), policy.seconds, policy.seed)
        if before and before.scheme == self.scheme:  # which has its keys drawn already
            self.scheme = before.scheme
        # A result with another is out of date.
        self.fingerprint = f"{_engine_version()} {policy.folder.version} {policy.seconds:g} {list(self.scheme.points)}"
        self.again_up_to: int = assignment.note(AGAIN_UP_TO) or 0

    def now(self) -> "Grading":
        """Itself, or a new one if staff have acted since."""
        again_up_to = self._assignment.note(AGAIN_UP_TO) or 0
        if (self._assignment.revision(), again_up_to) == (self.revision, self.again_up_to):
            return self
        return Grading(self._assignment, self)

    def behind(self) -> list[Submission]:
        """Those with a result that a server should replace by itself."""
        out_of_date = results.read_due(self._assignment, self.fingerprint)
        if not out_of_date:
            return []
        stored = results.read_results(self._assignment)
        without_lines = {submission.id for submission in results.read_graded_by(self._assignment, WITHOUT_LINES)}
        behind = []
        for submission in out_of_date:
            if submission.id not in stored:
                continue
            if submission.id in without_lines or self._is_behind(stored[submission.id][-1]):
                behind.append(submission)
        return behind

    def is_due(self, submission: Submission) -> bool:
        """Whether it still needs grading. Another worker may have done it since it was queued."""
        stored = results.read_results_of(self._assignment.course, [submission.id]).get(submission.id)
        if not stored or self._is_behind(stored[-1]):
            return True
        return bool(results.read_graded_by(self._assignment, WITHOUT_LINES, submission.id))

    def result(
        self, submission: Submission, sandbox: Sandbox, hurry: float = 0, lines_can_wait: bool = False
    ) -> Result:
        """The options are those of mark()."""
        work = read_work(self._assignment.course, submission.id)
        scheme = self.scheme
        if submission.label.route == "endpoint":  # it answers as often as it is asked, so its cases must not repeat
            scheme = replace(scheme, seed=f"{scheme.seed} {submission.id}", fixed_seed=scheme.seed)
        try:
            return mark(work, scheme, sandbox, hurry, lines_can_wait)
        except (OutOfTime, InterruptedError):
            raise
        except Exception as error:  # one odd file must not stop the class
            return our_fault(error, scheme)

    def keep(self, graded: list[results.Graded], lacks_lines: bool = False) -> None:
        """Store the results. One that lacks its lines counts as any other does, and is still due."""
        results.add_results(self._assignment.course, graded, WITHOUT_LINES if lacks_lines else self.fingerprint)
        digest = self.scheme.folder.digest
        if digest and digest != self._copy_in_force():  # the exercise changed while these were graded
            grade_again(self._assignment)

    def _copy_in_force(self) -> str | None:
        record = self._assignment.settings().get("exercise") or {}
        return record.get("copy")

    def _is_behind(self, result: ResultSummary) -> bool:
        lacks_a_part = bool(result.statuses) and not self.scheme.points.keys() <= result.statuses.keys()
        return lacks_a_part or result.id <= self.again_up_to


@cache
def _engine_version() -> str:
    """Of all our code that a verdict depends on."""
    paths = [*STUDENT.rglob("*.py"), STAFF / "local_names.py"]
    for name in DECIDING_FOLDERS:
        paths += (STAFF / name).rglob("*.py")
    sources = sorted(path.read_bytes() for path in paths)
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]
