"""A served course of three students beside a simulated Moodle or Canvas. Marks are sent only when a test asks."""

import html
import re
import shutil
from contextlib import ExitStack

import pytest
import requests

from ex8_staff.actions.connecting import LAST_CHECK, keep_in_step
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.tool import public_keys
from ex8_staff.store.course import Course
from tests.lti.canvas import Canvas
from tests.lti.launching import launch
from tests.lti.moodle import Moodle
from tests.lti.stand_in import CLASS, Activity, User, running, write_certificate
from tests.sent import send
from tests.servers import serving_without_grading
from tests.support import ex8
from tests.visitors import staff


class Beside:
    """The course and its LMS, whose users u1 to u3 are student-01 to student-03."""

    def __init__(self, term, lms, instructor):
        self.term = term
        self.lms = lms
        self.instructor = instructor
        for n in (1, 2, 3):
            lms.users[f"u{n}"] = User(name=f"Student 0{n}", email=f"{n}@example.edu", number=100 + n)

    def invitation(self):
        page = self.instructor.fill("lms-invitation", action="make").text
        return re.search(r'class="secret">(.*?)<', page)[1]

    def connect(self):
        requests.get(self.lms.registration_address(self.invitation()), timeout=30).raise_for_status()
        self.lms.add(Activity("Week 8", {"ex8_assignment": "ex8"}))
        self.open("teacher")
        self.approve(CLASS)
        return self

    def approve(self, class_id):
        self.instructor.fill("lms-class", id=class_id, action="approve").raise_for_status()

    def open(self, user, activity=1, **details):
        return launch(self.lms, user, activity=activity, **details)

    def send(self, student, *arguments, **options):
        send(self.term.course, student, *arguments, **options)

    def run(self, *arguments, **options):
        return ex8(*arguments, "--course", self.term.course.folder, **options)

    def follow_roster(self, **fields):
        return html.unescape(self.instructor.fill("lms-roster", action="follow", **fields).text)

    def an_hour_passes(self):
        self.term.course.set(LAST_CHECK, None)
        keep_in_step(self.term)

    def gradebook(self):
        """The LMS's, once all that is due has been sent."""
        keep_in_step(self.term)
        return self.lms.gradebook

    def page(self, path="lms"):
        return html.unescape(self.instructor.open(path).text)

    def students(self):
        return sorted(self.term.book("ex8").roster.active)

    def mark(self, student):
        return self.term.book("ex8").row(student).mark


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return write_certificate(tmp_path_factory.mktemp("lms") / "certificate.pem")


@pytest.fixture(scope="session")
def course_of_three(tmp_path_factory):
    top = tmp_path_factory.mktemp("three")
    lines = [f"student-0{n},Student 0{n},{n}@example.edu,{'AAB'[n - 1]}\n" for n in (1, 2, 3)]
    (top / "roster.csv").write_text("student,name,email,section\n" + "".join(lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("EX8_DATABASE_URL", raising=False)
        ex8("roster", top / "roster.csv", "--course", top / "course")
        with Course(top / "course") as course:
            public_keys(course)
    return top / "course"


@pytest.fixture
def beside(course_of_three, certificate, tmp_path, monkeypatch):
    """Call it with Moodle or Canvas."""
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    folder = shutil.copytree(course_of_three, tmp_path / "course")
    with ExitStack() as stack:
        url = stack.enter_context(serving_without_grading(folder))
        term = Term(stack.enter_context(Course(folder)))
        instructor = staff(url, folder, "lecturer")
        yield lambda kind: Beside(term, stack.enter_context(running(kind, url, certificate)), instructor)


@pytest.fixture
def moodle(beside):
    return beside(Moodle).connect()


@pytest.fixture
def canvas(beside):
    return beside(Canvas).connect()


@pytest.fixture(params=[Moodle, Canvas])
def either(beside, request):
    return beside(request.param).connect()
