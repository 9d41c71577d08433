"""Work that is put straight into a course with its result, for tests that need marks and no grading."""

import secrets
import time

from ex8.judging.verdict import Verdict
from ex8_staff.model.records import Result
from ex8_staff.model.work import Cell, Work
from ex8_staff.store import results, submissions
from tests.support import POINTS


def grade_as(course, passes):
    """All that waits passes just these parts of ex8's own exercise."""
    verdicts = [Verdict(part, "passed" if part in passes else "wrong", worth) for part, worth in POINTS.items()]
    graded = [results.Graded(submission, Result(verdicts)) for submission in results.read_ungraded(course)]
    results.add_results(course, graded, "test")


def send(course, student, passes=POINTS, at=None):
    """As if from the student's notebook, at that moment."""
    ticket = secrets.token_hex(16)
    work = Work({"ex8.ipynb": [Cell("cell 1", f"ticket = '{ticket}'")]})
    submissions.add_sent(course, [submissions.Sent("ex8", student, ticket, work, at or time.time())])
    grade_as(course, passes)
