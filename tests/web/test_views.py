"""What an assistant is told of students outside their sections."""

from pathlib import Path

import pytest

from ex8_staff.gradebook.term import Term
from ex8_staff.store.accounts import Visitor
from ex8_staff.store.course import Course
from ex8_staff.web.views import View
from tests.support import SOLVED, table

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def mondays_view(run, folder):
    Path("roster.csv").write_text("student,email,section\nfirst,,Mon\nstudent-02,other@example.org,Fri\n")
    run("roster", "roster.csv")
    with Course(folder) as course:
        yield lambda: View(Term(course).first_book(), Visitor("staff", "ta-1", True, ("Mon",))).everyone()


def test_a_student_of_another_section_is_not_suggested(mondays_view, run, hand_in):
    run("grade", hand_in("class.zip", {"studnet-02.ipynb": SOLVED}), "--section", "Mon")
    assert "student-02's?" in run.said
    _, [waiting] = mondays_view()
    assert waiting.likeliest == []


def test_a_doubt_quotes_the_name_in_the_work_and_not_whose_it_is(mondays_view, run, hand_in):
    run("grade", hand_in("class", {"first/ex8.ipynb": SOLVED, "first/other@example.org.ipynb": SOLVED}))
    [row], _ = mondays_view()
    assert "named for other@example.org" in row.note
    assert "student-02" not in row.note


def test_a_hint_names_no_file_of_another_section(mondays_view, run, hand_in, folder):
    run("grade", hand_in("class.zip", {"frist.ipynb": SOLVED}), "--section", "Fri")
    assert "frist waits to be assigned" in table(folder / "grades.csv")["first"]["note"]
    [row], waiting = mondays_view()
    assert "frist" not in row.note and not waiting
