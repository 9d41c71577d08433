"""Gradescope's score, from a result and its metadata. test_install.py runs the zip itself."""

import pytest

from ex8_staff.course.lateness import Deadline
from ex8_staff.exports.gradescope.run import results
from ex8_staff.grading.marker import our_fault
from tests.support import POINTS, SOLVED, mark_files, standard

DUE = {"assignment": {"due_date": "2027-03-15T23:00:00.000000-07:00"}, "created_at": "2027-03-17T01:00:00.5-07:00"}
ON_TIME_80 = {"previous_submissions": [{"score": "80.0"}, {"score": None, "autograder_error": True}]}
BY_PART = {"tests": [{"number": str(part), "score": POINTS[part]} for part in (1, 2, 3, 4)]}


@pytest.mark.parametrize(
    ("metadata", "course", "score"),
    [
        ({}, None, 100),
        (DUE | ON_TIME_80, None, 80),
        (DUE | ON_TIME_80, Deadline(0, late_per_day=5), 90),
        (DUE | ON_TIME_80, Deadline(0, late_per_day=5, grace_days=2), 100),
        (DUE | {"users": [{"assignment": {"due_date": "2027-03-18T00:00:00Z"}}]}, None, 100),
        (DUE | {"previous_submissions": [{"score": 80, "results": BY_PART}]}, Deadline(0, late_per_day=25), 90),
    ],
)
def test_the_late_policy_holds_and_the_best_counts(metadata, course, score, sandbox):
    result = mark_files({"ex8.ipynb": SOLVED}, sandbox)
    assert results(result, POINTS, metadata, course)["score"] == score


def test_a_fault_of_ours_takes_nothing_away():
    content = results(our_fault(OSError(), standard()), POINTS, ON_TIME_80, None)
    assert content["score"] == 80 and "our fault" in content["output"]
