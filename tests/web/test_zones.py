"""An assignment without a time zone of its own uses the course's first."""

import pytest

from tests.assignments import add_exercise
from tests.servers import serving_without_grading
from tests.support import ex8
from tests.visitors import Person, enrolled, staff


@pytest.fixture
def token(folder):
    [token] = enrolled(folder, 1)
    ex8("add", "--course", folder)
    add_exercise(folder, "week3")
    return token


def test_pages_follow_the_first_zone_as_it_is_set_and_undone(folder, token):
    with serving_without_grading(folder) as url:
        instructor = staff(url, folder)
        assert " UTC" in instructor.open("a/week3/history").text
        ex8("deadline", "2199-01-01", "--zone", "Asia/Tokyo", "--assignment", "ex8", "--course", folder)
        history = instructor.open("a/week3/history").text
        assert "Asia/Tokyo" in history and " UTC" not in history
        assert "student-01. No deadline is set here." in Person(url, token=token).open("a/week3/").text
        ex8("undo", "--course", folder)
        assert "Asia/Tokyo" not in instructor.open("a/week3/settings").text


def test_typed_times_are_in_the_first_zone_until_the_assignment_has_its_own(folder, token):
    week3 = ("--assignment", "week3", "--course", folder)
    ex8("deadline", "2199-01-01", "--zone", "Asia/Tokyo", "--assignment", "ex8", "--course", folder)
    assert "09:00:00 Asia/Tokyo" in ex8("open", "2198-01-01 09:00", *week3)
    ex8("open", "2198-01-01 09:00", "--zone", "Europe/Berlin", *week3)
    assert "12:00:00 Europe/Berlin" in ex8("deadline", "2199-01-01 12:00", *week3)
