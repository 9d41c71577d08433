"""In a rush, marks come first and lines follow."""

from ex8_staff.gradebook.feedback import feedback_on_row
from ex8_staff.gradebook.term import Term
from ex8_staff.queue.due import Grading
from ex8_staff.queue.turns import Turn, Turns
from ex8_staff.queue.working import Worker
from ex8_staff.store.course import Course
from ex8_staff.store.results import read_ungraded
from tests.servers import serving_without_grading
from tests.support import COFI, SOLVED, edited, ex8
from tests.visitors import Student, enrolled

UNMASKED = edited(COFI, "(X @ Theta.T - Y) * R", "X @ Theta.T * R - Y")


def total_and_lines(course):
    book = Term(course).first_book()
    row = book.row("student-01")
    has_lines = any(finding.lines for verdict in feedback_on_row(book, row) for finding in verdict.findings)
    return row.mark.total, row.mark.status, has_lines


def test_a_result_without_its_lines_counts_and_is_still_due_after_a_restart(folder, sandbox):
    [token] = enrolled(folder, 1)
    ex8("add", "--course", folder)
    with serving_without_grading(folder) as url:
        Student(url, token).send([*SOLVED[:3], UNMASKED])
    with Course(folder) as course:
        [submission] = read_ungraded(course)
        assignment = Term(course).first_book().assignment
        worker = Worker(course, Turns(), sandbox, is_slow=True)
        assert worker._grade(Turn(submission, is_slow=True, is_in_a_rush=True)) == "lacks lines"
        assert total_and_lines(course) == (30, "graded", False)
        assert Grading(assignment).behind() == [submission]

        assert worker._grade(Turn(submission, is_slow=True, is_in_a_rush=False)) == "done"
        assert total_and_lines(course) == (30, "graded", True)
        assert not Grading(assignment).behind()
