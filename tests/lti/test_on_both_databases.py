"""The LMS's records, on SQLite and on PostgreSQL."""

from ex8_staff.gradebook.term import Term
from ex8_staff.store.course import Course
from tests.lti.canvas import Canvas
from tests.lti.conftest import Beside
from tests.lti.stand_in import running
from tests.servers import serving_without_grading
from tests.support import ex8
from tests.visitors import staff


def test_a_course_with_no_roster_takes_its_students_and_dates_from_the_lms(folder, certificate, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    ex8("deadline", "none", "--course", folder)
    with serving_without_grading(folder) as url, running(Canvas, url, certificate) as lms, Course(folder) as opened:
        course = Beside(Term(opened), lms, staff(url, folder)).connect()
        lms.activities[1].due = 1e9
        course.open("teacher")
        course.run("deadline", "lms", "--late-per-day", 1, "--grace-days", 0)
        course.follow_roster()
        lms.activities[1].own_dates["u1"] = 4e9
        course.open("u1")
        course.send("1@example.edu")
        lms.users["u3"].classes = ()
        course.an_hour_passes()
        assert course.students() == ["1@example.edu", "2@example.edu"]
        assert course.gradebook() == {(1, "u1"): 100}
