"""A notebook submits to its own assignment."""

import secrets

import pytest

from ex8_staff.store.assignments import assignments_of
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import count_sent
from tests.assignments import add_exercise
from tests.servers import serving_without_grading
from tests.support import COST, SOLVED, ex8
from tests.visitors import Student, enrolled


@pytest.fixture
def student(folder):
    [token] = enrolled(folder, 1)
    ex8("deadline", "2199-01-01", "--zone", "UTC", "--course", folder)  # so that ex8 stays the first assignment
    with serving_without_grading(folder) as url:
        yield Student(url, token)


def sent(folder):
    """How many submissions each assignment has."""
    with Course(folder) as course:
        return {assignment.name: count_sent(assignment) for assignment in assignments_of(course)}


def test_work_goes_to_the_assignment_that_it_names(folder, student):
    add_exercise(folder, "week3")
    student.send(SOLVED, assignment="week3")
    assert sent(folder) == {"ex8": 0, "week3": 1}


def test_work_with_no_name_goes_by_its_functions_or_else_to_the_first(folder, student):
    add_exercise(folder, "week3")
    student.send([COST])
    assert sent(folder) == {"ex8": 0, "week3": 1}
    for cells in (SOLVED, [*SOLVED, COST], ["x = 1"]):
        student.send(cells)
    assert sent(folder) == {"ex8": 3, "week3": 1}


def test_work_with_no_name_that_fits_two_later_assignments_is_refused(folder, student):
    add_exercise(folder, "week3")
    add_exercise(folder, "resit")
    reply = student.put(json={"cells": [COST]})
    assert reply.status_code == 409 and "fits more than one" in reply.json()["detail"]
    assert not any(sent(folder).values())


def test_a_hidden_assignment_is_refused_like_an_unknown_one(folder, student):
    add_exercise(folder, "week3", opened=False)
    for name in ("week3", "week4"):
        reply = student.put(json={"cells": [COST], "assignment": name})
        assert (reply.status_code, reply.json()["detail"]) == (409, f"the course has no open assignment called {name}")
    unnamed = student.put(json={"cells": [COST]})
    assert unnamed.status_code == 409 and "week3" not in unnamed.text
    assert not any(sent(folder).values())


def test_a_stored_ticket_can_be_sent_again_after_its_assignment_is_hidden(folder, student):
    ticket = student.send(SOLVED, assignment="ex8")
    ex8("open", "never", "--course", folder)
    assert student.put(ticket, json={"cells": SOLVED, "assignment": "ex8"}).status_code == 202
    assert student.put(secrets.token_hex(16), json={"cells": SOLVED, "assignment": "ex8"}).status_code == 409
    assert sent(folder) == {"ex8": 1}


def test_the_only_assignment_takes_work_under_any_name(folder, student):
    student.send(SOLVED, assignment="renamed")
    assert sent(folder) == {"ex8": 1}
