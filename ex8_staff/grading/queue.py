"""Grades a stored submission. Files and the endpoint's submissions take this one way."""

import hashlib
from functools import cache, lru_cache

from ex8_staff.course import ledger
from ex8_staff.course.policy import Policy
from ex8_staff.course.records import Submission
from ex8_staff.course.store import Course
from ex8_staff.grading.marker import Result, mark, our_fault
from ex8_staff.keys import draw_keys
from ex8_staff.paths import SOURCE, STAFF, STUDENT
from ex8_staff.sandbox.runner import OutOfTime, Sandbox

_keys = lru_cache(maxsize=4)(draw_keys)


class Grading:
    def __init__(self, course: Course) -> None:
        settings = course.settings()
        self._course, self._seed, self._policy = course, settings["seed"], Policy.of(settings)
        self.fingerprint = f"{_version()} {self._policy.seconds:g}"  # a result with another is from an older grader

    def result(self, submission: Submission, sandbox: Sandbox, hurry: float = 0) -> Result:
        # The endpoint answers at once and as often as it is asked, so no two submissions there meet the same cases.
        keys = _keys(f"{self._seed} {submission.id}" if submission.label.route == "endpoint" else self._seed)
        work = ledger.read_work(self._course, submission.id)
        try:
            return mark(work, keys, self._policy.points, self._policy.seconds, sandbox, hurry)
        except (OutOfTime, InterruptedError):
            raise
        except Exception as error:  # one odd file must not stop the class
            return our_fault(error, self._policy.points)

    def keep(self, submission: Submission, result: Result) -> None:
        grader = "" if result.retry else self.fingerprint
        ledger.add_result(self._course, submission.id, grader, result.verdicts, result.questions, result.notes)


@cache
def _version() -> str:
    """Of all the code that a verdict depends on."""
    folders = (STUDENT, *(STAFF / name for name in ("grading", "sandbox", "mistakes")))
    paths = [SOURCE, *STAFF.glob("*.py"), *(path for folder in folders for path in folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in paths))).hexdigest()[:16]
