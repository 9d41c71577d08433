"""Asks for an assignment's work to be graded again. Asking needs none of the grader, which is slow to import."""

from ex8_staff.store.assignments import Assignment
from ex8_staff.store.results import newest_result

AGAIN_UP_TO = "again_up_to"  # a note on an assignment: its results up to this one are to be replaced


def grade_again(assignment: Assignment) -> None:
    """Have a running server replace each result so far that is out of date, or is worth another try."""
    assignment.set_note(AGAIN_UP_TO, newest_result(assignment.course))
