"""Slips of the hand in the pages, which must not end in a wrong settled mark."""

import csv
import io

import pytest

from tests.servers import serving_without_grading
from tests.support import EIGHTY, SOLVED, ex8, notebook, save
from tests.visitors import enrolled, staff

pytestmark = pytest.mark.usefixtures("sandbox")
ONE = "student-01"


@pytest.fixture
def instructor(tmp_path, monkeypatch):
    """Of a class of two, in which student-01 has 80, for work of 2020-03-16."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "course"
    enrolled(folder, 2)
    ex8("deadline", "2020-03-20", "--zone", "UTC", "--course", folder)
    ex8("grade", save(tmp_path / f"{ONE}.ipynb", EIGHTY), "--handed-in", "2020-03-16 09:00", "--course", folder)
    with serving_without_grading(folder) as url:
        yield staff(url, folder)


def rows(instructor):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(instructor.open("grades.csv").text))}


def test_a_mark_that_was_typed_for_other_points_is_refused(instructor):
    page = instructor.open(f"student?id={ONE}").text
    instructor.fill("points", seconds=10, **{"points-1": 15, "points-5": 100})
    reply = instructor.fill("decide", page=page, student=ONE, reason="Full marks", **{"points-5": 10})
    assert reply.status_code == 400 and "The points have changed" in reply.text
    assert rows(instructor)[ONE]["part5"] == "0"


def test_points_that_are_no_number_are_refused_in_the_words_of_the_page(instructor):
    reply = instructor.fill("decide", student=ONE, reason="Nearly", **{"points-1": "o"})
    assert reply.status_code == 400 and "Part 1 needs a number from 0 to 15, not" in reply.text


def test_a_file_that_is_named_for_a_classmate_is_refused(instructor):
    reply = instructor.fill("work", {"file": ("Student-02.ipynb", notebook(SOLVED))}, student=ONE)
    assert reply.status_code == 400 and "named for student-02" in reply.text
    assert "Took in the work in Student-02" not in instructor.open("history").text


def test_a_deadline_that_changes_even_one_mark_shows_that_first(instructor):
    reply = instructor.send_form("deadline", when="2019-03-20", zone="UTC")
    assert "1 mark would change" in reply.text
    assert rows(instructor)[ONE]["total"] == "80"


def test_uploading_work_again_says_that_it_is_still_set_aside(instructor):
    instructor.fill("move", student=ONE, submission=1, action="nobody")
    reply = instructor.fill("work", {"file": (f"{ONE}.ipynb", notebook(EIGHTY))}, when="2020-03-16T09:00")
    assert "set aside, and still so: submission 1" in reply.text


def test_the_total_with_late_work_includes_a_written_mark(instructor):
    instructor.fill("points", seconds=10, **{"points-1": 15, "points-q1": 4})
    instructor.fill("decide", student=ONE, reason="Good", **{"points-q1": 2.5})
    instructor.fill("deadline", when="2019-03-20", zone="UTC")
    assert "with late work the total would be 17.5" in rows(instructor)[ONE]["note"]
