"""Sign-ins, tokens and settings: the pages that need no grading."""

import html
import re
import sqlite3
from contextlib import closing

import pytest
import requests

from tests.servers import serving_without_grading
from tests.support import SOLVED, ex8, table
from tests.visitors import Person, Student, enrolled, staff


@pytest.fixture
def course(tmp_path):
    return tmp_path / "course"


@pytest.fixture
def tokens(course):
    return enrolled(course, 2)


@pytest.fixture
def url(course, tokens):
    with serving_without_grading(course) as url:
        yield url


@pytest.fixture
def credentials(course):
    return {"name": "instructor", "password": ex8("staff", "instructor", "--course", course).split()[-1]}


def sign_out(person, course):
    person.fill("sign-out")


def reset_the_password(person, course):
    ex8("staff", "assistant", "--course", course)


def close_the_account(person, course):
    ex8("staff", "colleague", "--course", course)
    ex8("staff", "assistant", "--remove", "--course", course)


def let_time_run_out(person, course):
    with closing(sqlite3.connect(course / "course.db", isolation_level=None)) as database:
        database.execute("UPDATE sign_ins SET ends_at = 0")


@pytest.mark.parametrize("end", [sign_out, reset_the_password, close_the_account, let_time_run_out])
def test_a_sign_in_ends(url, course, end):
    person = staff(url, course)
    cookies = dict(person.cookies)
    assert requests.get(url, cookies=cookies).url == f"{url}/"
    end(person, course)
    assert requests.get(url, cookies=cookies).url.endswith("/sign-in")


def test_a_new_token_from_staff_ends_the_students_sign_in(url, course, tokens):
    student = Person(url, token=tokens[0])
    ex8("token", "student-01", "--course", course)
    assert student.open().url.endswith("/sign-in")


def test_a_student_can_replace_only_their_token(url, tokens):
    student = Person(url, token=tokens[0])
    assert "token of student-01" in student.fill("token", student="student-02").text


def test_staff_who_reset_their_password_stay_signed_in(url, course):
    assistant = staff(url, course)
    assert assistant.fill("staff-password", name="assistant").ok
    assert assistant.open().url == f"{url}/"


def test_the_cookie_is_secure_behind_an_https_proxy(url, credentials):
    headers = {"Origin": "https://ex8.example.edu"}
    reply = requests.post(f"{url}/sign-in", credentials, headers=headers, allow_redirects=False)
    assert "Secure" in reply.headers["Set-Cookie"]


def test_the_database_holds_no_password(url, course, credentials):
    Person(url, **credentials)
    for path in course.glob("course.db*"):
        assert credentials["password"].encode() not in path.read_bytes()


def test_guessing_is_slowed(url, credentials):
    wrong = credentials | {"password": "guess"}
    statuses = [requests.post(f"{url}/sign-in", wrong).status_code for _ in range(6)]
    assert statuses == [401] * 5 + [429]
    assert requests.post(f"{url}/sign-in", credentials).status_code == 429


def test_a_student_with_work_is_withdrawn_and_not_taken_off(url, course, tokens):
    assistant = staff(url, course)
    assistant.fill("roster", {"file": ("r.csv", "student\nstudent-03\nstudent-04")})
    Student(url, tokens[0]).send(SOLVED)
    said = assistant.fill("roster", {"file": ("r.csv", "student\nstudent-01\nstudent-04")}, action="remove").text
    assert "1 student taken off. Withdrawn, with their work kept: student-01" in said
    assert "student-01" in assistant.open("grades.csv").text
    assert list(table(course / "tokens.csv")) == ["student-02", "student-03"]


def test_an_old_page_cannot_overwrite_newer_points(url, course):
    assistant = staff(url, course)
    was = html.unescape(re.search(r'name="was" value="(.*?)"', assistant.open("settings").text)[1])
    assert assistant.fill("points", seconds=10, was=was, **{"points-1": 8}).ok
    assert not assistant.fill("points", seconds=10, was=was, **{"points-1": 15}).ok
