"""LTI 1.3, against Open edX's platform code."""

import re

import pytest

from tests.lti.launching import begun, launch
from tests.visitors import Person, Student, staff

pytest.importorskip("tomllib", reason="Open edX needs Python 3.11")
from tests.lms import LEARNER, lms, new_key
from tests.support import EIGHTY, NEEDS_A_PACKAGE, ex8, serving, wait_until

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def server(folder):
    roster = folder.with_name("roster.csv")
    roster.write_text("student,email\nstudent-01,student-01@example.edu\nstudent-02,student-02@example.edu\n")
    ex8("roster", roster, "--course", folder)
    with serving(folder) as (url, _):
        yield url


@pytest.fixture
def assistant(server, folder):
    return staff(server, folder)


@pytest.fixture
def platform(server, assistant):
    """An LMS that is registered, and whose class-1 is approved."""
    with lms(server) as platform:
        assistant.fill("lms", **platform.registration).raise_for_status()
        assert "approve Title of class-1" in launch(platform, "teacher", role="instructor").reply.text
        assistant.fill("lms-class", id="class-1", action="approve").raise_for_status()
        yield platform


def with_token(platform, user, **details):
    """A student who has come from the LMS and made a token for submitting."""
    page = launch(platform, user, **details).person.fill("token").text
    return Student(platform.tool, re.search(r"ex8_[0-9a-f]{32}", page)[0])


def is_refused(platform, person, form):
    reply = person.post(f"{platform.tool}/lti-launch", form)
    return reply.status_code == 400 and "launch is refused" in reply.text


def sent(platform):
    return [(score["userId"], score["scoreGiven"], score["scoreMaximum"]) for score in platform.scores]


def test_the_roster_enrols_active_students_and_matches_those_it_knows(platform, assistant):
    platform.members = [
        {"user_id": "u1", "email": "STUDENT-01@example.edu", "roles": [LEARNER]},
        {"user_id": "u3", "name": "<i>", "email": "student-03@example.edu", "roles": ["Learner"]},
        {"user_id": "gone", "status": "Inactive", "roles": [LEARNER]},
        {"user_id": "teacher", "roles": [LEARNER.replace("Learner", "Instructor")]},
    ]
    assert "lists 2 students" in assistant.fill("lms-roster", action="follow").text
    students = re.findall(r"\n([^,]+),", assistant.open("grades.csv").text)
    assert students == ["student-01", "student-02", "student-03@example.edu"]
    assert with_token(platform, "u1").submit()["student"] == "student-01"


def test_two_users_with_one_email_address_are_two_students(platform):
    assert with_token(platform, "a", email="student-01@example.edu").submit()["student"] == "student-01"
    assert with_token(platform, "b", email="student-01@example.edu").submit()["student"].startswith("lms-")


def test_a_failure_to_send_a_mark_is_shown_and_retried(platform, assistant):
    platform.is_down = True
    with_token(platform, "u1", email="student-01@example.edu").submit(EIGHTY)
    wait_until(lambda: "HTTP 503: Down for repairs" in assistant.open("lms").text)
    platform.is_down = False
    wait_until(lambda: sent(platform))
    assert sent(platform) == [("u1", 80, 100)]


def test_only_marks_that_are_settled_and_not_held_go_back(platform, assistant):
    in_review = with_token(platform, "u2", email="student-02@example.edu").submit(NEEDS_A_PACKAGE)
    assert in_review["student"] == "student-02"
    with_token(platform, "u1", email="student-01@example.edu").submit(EIGHTY)
    wait_until(lambda: sent(platform))
    assert sent(platform) == [("u1", 80, 100)]

    assistant.fill("showing", action="hold")
    assistant.fill("decide", student="student-02", action="override", reason="Shown", **{"points-1": "7"})
    with_token(platform, "u3").submit()
    wait_until(lambda: len(sent(platform)) > 1)
    assert sent(platform)[1:] == [("u3", 100, 100)]

    assistant.fill("showing", action="show")
    wait_until(lambda: "In the LMS: 3." in assistant.open("lms").text)
    assert sent(platform)[2:] == [("u2", 92, 100)]


def test_a_foreign_or_malformed_token_is_refused_and_spoils_nothing(platform):
    person, asked = begun(platform, "u1")
    assert is_refused(platform, person, platform.signed(asked, rsa_key=new_key()))
    assert is_refused(platform, person, platform.signed(asked, iss="https://other.example"))
    assert is_refused(platform, person, platform.signed(asked, client_id="other"))
    assert is_refused(platform, person, platform.signed(asked, deployment_id="2"))
    assert is_refused(platform, person, platform.signed(asked | {"nonce": "made-up"}))
    assert is_refused(platform, person, {"state": asked["state"], "id_token": "a.b.c"})
    assert is_refused(platform, person, {})
    assert person.open().url.endswith("sign-in")
    assert not is_refused(platform, person, platform.signed(asked))


def test_a_launch_works_only_once(platform):
    person, asked = begun(platform, "u1")
    form = platform.signed(asked)
    assert not is_refused(platform, person, form)
    assert is_refused(platform, person, form)


def test_a_launch_works_only_in_the_browser_that_began_it(platform):
    _, asked = begun(platform, "u1")
    assert is_refused(platform, Person(platform.tool), platform.signed(asked))


def test_a_class_that_is_not_approved_lets_nobody_in(platform):
    assert launch(platform, "u9", context="class-2").reply.status_code == 400
    outsider, reply = launch(platform, "other-teacher", role="instructor", context="class-2")
    assert reply.status_code == 403
    assert outsider.open("grades.csv").url.endswith("sign-in")


def test_students_and_forum_helpers_cannot_do_what_staff_do(platform):
    helper = launch(platform, "helper", role="Community TA").person
    assert helper.open("grades.csv").status_code == 403
    assert launch(platform, "u1", choosing="yes").reply.status_code == 400


def test_a_teacher_is_staff_until_their_class_is_disconnected(platform, assistant):
    teacher = launch(platform, "teacher", role="staff").person
    assert "student-01" in teacher.open("grades.csv").text
    assistant.fill("lms-class", id="class-1", action="disconnect")
    assert teacher.open("grades.csv").url.endswith("sign-in")


def test_a_teacher_adds_the_link_in_a_frame_with_third_party_cookies_blocked(platform, page):
    page.goto(f"{platform.url}/course?user=teacher&role=instructor&choosing=yes")
    page.frame_locator("iframe").get_by_text("Add this assignment").click()
    page.frame_locator("iframe").get_by_text("Added").wait_for()
    links = [(link["url"], link["lineItem"]["scoreMaximum"]) for link in platform.links]
    assert links == [(f"{platform.tool}/lti-launch", 100)]


def test_a_student_gets_in_from_a_frame_with_third_party_cookies_blocked(platform, page):
    page.goto(f"{platform.url}/course?user=u2&email=student-02@example.edu")
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_text("Open it in a new tab").click()
    opened.value.get_by_text("Make a new token").click()
    opened.value.get_by_text("Go ahead").click()
    assert Student(platform.tool, opened.value.inner_text(".secret")).submit()["student"] == "student-02"
