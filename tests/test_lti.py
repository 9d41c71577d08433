"""LTI 1.3, against Open edX's platform code."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.endpoint import Person, Student, staff

pytest.importorskip("tomllib", reason="Open edX needs Python 3.11")
from tests.lms import LEARNER, lms, new_key
from tests.support import EIGHTY, NEEDS_A_PACKAGE, ex8, serving, wait_until

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def connected(folder):
    roster = folder.with_name("roster.csv")
    roster.write_text("student,email\nstudent-01,student-01@example.edu\nstudent-02,student-02@example.edu\n")
    ex8("roster", roster, "--course", folder)
    with serving(folder) as (url, _), lms(url) as platform:
        (assistant := staff(url, folder)).fill("lms", **platform.registration).raise_for_status()
        assert "approve Title of class-1" in launch(platform, "teacher", role="instructor")[1].text
        assistant.fill("lms-class", id="class-1", action="approve").raise_for_status()
        yield platform, assistant


def begun(platform, user, **details):
    person = Person(platform.tool)
    sent_on = person.get(platform.start(user, **details), allow_redirects=False).headers["Location"]
    return person, dict(parse_qsl(urlsplit(sent_on).query))


def launch(platform, user, **details):
    person, asked = begun(platform, user, **details)
    return person, person.post(asked["redirect_uri"], platform.signed(asked))


def with_token(platform, user, **details):
    page = launch(platform, user, **details)[0].fill("token").text
    return Student(platform.tool, re.search(r"ex8_[0-9a-f]{32}", page)[0])


def test_only_settled_marks_go_back_and_a_failure_is_shown_and_retried(connected):
    platform, assistant = connected
    platform.members = [
        {"user_id": "u1", "email": "STUDENT-01@example.edu", "roles": [LEARNER]},
        {"user_id": "u3", "name": "<i>", "email": "student-03@example.edu", "roles": ["Learner"]},
        {"user_id": "gone", "status": "Inactive", "roles": [LEARNER]},
        {"user_id": "teacher", "roles": [LEARNER.replace("Learner", "Instructor")]},
    ]
    assert "lists 2 students" in assistant.fill("lms-class", id="class-1", action="roster").text
    assert re.findall(r"\n([^,]+),", assistant.open("grades.csv").text) == [
        "student-01",
        "student-02",
        "student-03@example.edu",
    ]

    def sent():
        return [(score["userId"], score["scoreGiven"], score["scoreMaximum"]) for score in platform.scores]

    platform.is_down = True
    assert with_token(platform, "u1").submit(EIGHTY)["student"] == "student-01"
    assert with_token(platform, "u2", email="student-02@example.edu").submit(NEEDS_A_PACKAGE)["student"] == "student-02"
    wait_until(lambda: "HTTP 503 Down for repairs" in assistant.open("lms").text)
    platform.is_down = False
    wait_until(sent)
    assert sent() == [("u1", 80, 100)]

    assistant.fill("showing", action="hold")
    assistant.fill("decide", student="student-02", action="override", reason="Shown", **{"points-1": "7"})
    with_token(platform, "u3").submit()
    wait_until(lambda: len(sent()) > 1)
    assert sent()[1:] == [("u3", 100, 100)]
    assistant.fill("showing", action="show")
    wait_until(lambda: "3 have their mark there" in assistant.open("lms").text)
    assert sent()[2:] == [("u2", 92, 100)]


def test_a_replayed_or_foreign_launch_is_refused(connected):
    platform, assistant = connected

    def is_refused(person, form):
        reply = person.post(f"{platform.tool}/lti-launch", form)
        return reply.status_code == 400 and "launch is refused" in reply.text

    person, asked = begun(platform, "u1")
    for change in (
        {"rsa_key": new_key()},
        {"iss": "https://other.example"},
        {"client_id": "other"},
        {"deployment_id": "2"},
    ):
        assert is_refused(person, platform.signed(asked, **change))
    assert is_refused(person, platform.signed(asked | {"nonce": "made-up"}))
    assert is_refused(person, {"state": asked["state"], "id_token": "a.b.c"}) and is_refused(person, {})
    assert person.open().url.endswith("sign-in")
    assert not is_refused(person, form := platform.signed(asked)) and is_refused(person, form)
    assert is_refused(Person(platform.tool), platform.signed(begun(platform, "u1")[1]))

    assert launch(platform, "u9", context="class-2")[1].status_code == 400
    outsider, reply = launch(platform, "other-teacher", role="instructor", context="class-2")
    assert reply.status_code == 403 and outsider.open("grades.csv").url.endswith("sign-in")
    assert launch(platform, "helper", role="Community TA")[0].open("grades.csv").status_code == 403
    assert launch(platform, "u1", choosing="yes")[1].status_code == 400
    first, second = (with_token(platform, user, email="student-01@example.edu").submit()["student"] for user in "ab")
    assert first == "student-01" and second.startswith("lms-")

    teacher = launch(platform, "teacher", role="staff")[0]
    assert "student-01" in teacher.open("grades.csv").text
    assistant.fill("lms-class", id="class-1", action="disconnect")
    assert teacher.open("grades.csv").url.endswith("sign-in")


def test_in_a_frame_with_third_party_cookies_blocked(connected, page):
    platform, _ = connected
    page.goto(f"{platform.url}/course?user=teacher&role=instructor&choosing=yes")
    page.frame_locator("iframe").get_by_text("Add this assignment").click()
    page.frame_locator("iframe").get_by_text("Added").wait_for()
    assert [(link["url"], link["lineItem"]["scoreMaximum"]) for link in platform.links] == [
        (f"{platform.tool}/lti-launch", 100)
    ]

    page.goto(f"{platform.url}/course?user=u2&email=student-02@example.edu")
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_text("Open it in a new tab").click()
    opened.value.get_by_text("Make a new token").click()
    assert Student(platform.tool, opened.value.inner_text(".secret")).submit()["student"] == "student-02"
