"""Accounts and their roles, new secrets, and students who leave."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from ex8_staff.actions.performing import Author
from ex8_staff.actions.staffing import ensure_first_account
from ex8_staff.gradebook.term import Term
from ex8_staff.model.sections import lists_section
from ex8_staff.store.accounts import Rights, is_password, read_accounts
from ex8_staff.store.course import Course
from ex8_staff.store.tokens import students_with_tokens
from tests.servers import serving_without_grading
from tests.support import SOLVED, ex8, table
from tests.visitors import Person, Student, staff
from tests.web.browsing import click, signed_in

ONE = "student-01"
LAB_A = Rights(is_assistant=True, sections=("Lab A",))


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Commands find it by default."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roster.csv").write_text("student,section\nstudent-01,Lab A\nstudent-02,Lab A and Lab B\n")
    ex8("roster", "roster.csv")
    return tmp_path / "course"


@pytest.fixture
def url(course):
    with serving_without_grading(course) as url:
        yield url


@pytest.fixture
def teacher(url, course):
    return staff(url, course, "teacher")


def rights(course):
    with Course(course) as opened:
        return {name: account.rights for name, account in read_accounts(opened).items()}


def has_password(course, name, password):
    with Course(course) as opened:
        return is_password(opened, name, password)


def tokens_in_file(course):
    return {student: row["token"] for student, row in table(course / "tokens.csv").items()}


def holder(course, token):
    with Course(course) as opened:
        return students_with_tokens(opened, [token])[0]


def start_serving(course):
    with Course(course) as opened:
        ensure_first_account(Term(opened), Author("teacher"), renew=False)


def asked(person, path, **fields):
    """Opens the page that asks first, and returns a function that presses its button."""
    page = person.send_form(path, **fields).text
    replaces = re.search(r'name="replaces" value="(.*?)"', page)[1]
    return lambda: person.send_form(path, page=page, replaces=replaces, **fields)


def secret_on(reply):
    return re.search(r'class="secret">(.*?)<', reply.text)[1]


@pytest.mark.parametrize(
    ("cell", "section", "is_listed"),
    [
        ("Lab A", "lab a", True),
        ("A and B", "B", True),
        ("A, B, and C", "B", True),
        ("Data and Society 1 and Lab", "Data and Society 1", True),
        ("Lab 10", "Lab 1", False),
        ("Monday, 10:00", "10:00", False),
        ("", "", False),
    ],
)
def test_a_cell_may_list_several_sections(cell, section, is_listed):
    assert lists_section(cell, section) == is_listed


def test_a_section_is_spelled_as_the_roster_has_it_or_refused(course):
    assert "an assistant for Lab A" in ex8("staff", "helper", "--assistant", "--section", "LAB a")
    assert "The course has 'Lab A' and 'Lab A and Lab B'" in ex8("staff", "other", "--section", "Lab", succeeds=False)
    assert "No student is in" in ex8("staff", "other", "--section", "", succeeds=False)
    assert rights(course) == {"helper": LAB_A}


@pytest.mark.parametrize("others", ["", "student-04,Lecture\n"])
def test_an_assistant_sees_only_the_cells_that_they_were_given_whole(course, url, teacher, others):
    roster = course.parent / "roster.csv"
    roster.write_text("student,section\nstudent-01,Lab\nstudent-02,Lecture and Lab\n" + others)
    ex8("roster", roster)
    said = ex8("staff", "helper", "--section", "Lab")
    helper = Person(url, name="helper", password=said.split()[-1])
    assert helper.open(f"student?id={ONE}").ok
    assert helper.open("student?id=student-02").status_code == 404
    assert "student-02" not in helper.open().text
    assert "helper does not see 'Lecture and Lab'" in said
    assert "does not see Lecture and Lab" in teacher.open("course").text
    assert "does not see" not in ex8("staff", "helper", "--section", "Lab", "--section", "lecture and lab")
    assert helper.open("student?id=student-02").ok


def test_a_new_password_keeps_the_role_and_the_sections(course, teacher):
    ex8("staff", "helper", "--assistant", "--section", "Lab A")
    ex8("staff", "helper")
    ex8("staff", "helper", "--assistant")
    password = secret_on(teacher.fill("staff-password", name="helper", role="instructor"))
    assert rights(course)["helper"] == LAB_A
    assert has_password(course, "helper", password)


def test_a_new_role_holds_at_once_keeps_the_password_and_is_in_the_history(course, url, teacher):
    password = ex8("staff", "helper").split()[-1]
    helper = Person(url, name="helper", password=password)
    teacher.fill("staff-role", name="helper", role="assistant", section="Lab A and Lab B").raise_for_status()
    assert helper.open("settings").status_code == 403
    assert helper.open(f"student?id={ONE}").status_code == 404
    ex8("staff", "helper", "--all-sections")
    assert helper.open(f"student?id={ONE}").ok
    ex8("staff", "helper", "--instructor")
    assert helper.open("settings").ok
    assert has_password(course, "helper", password)
    assert "helper is now an assistant for Lab A and Lab B, and was an instructor." in ex8("history")


def test_an_old_page_cannot_give_rights_back(course, teacher):
    ex8("staff", "helper", "--section", "Lab A")
    assert not teacher.fill("staff-role", name="helper", role="instructor", was="an instructor").ok
    assert rights(course)["helper"] == LAB_A


@pytest.mark.parametrize("option", ["--remove", "--assistant"])
def test_the_last_instructor_stays(course, option):
    ex8("staff", "teacher")
    ex8("staff", "helper", "--assistant")
    assert "only instructor" in ex8("staff", "teacher", option, succeeds=False)
    assert rights(course)["teacher"] == Rights()


def test_the_first_account_is_made_after_others_and_stays_closed_once_it_is_closed(course):
    ex8("staff", "teacher")
    start_serving(course)
    password = (course / "instructor-password.txt").read_text().strip()
    start_serving(course)
    assert has_password(course, "instructor", password)
    ex8("staff", "instructor", "--remove")
    start_serving(course)
    assert list(rights(course)) == ["teacher"]


def test_adding_a_colleagues_name_leaves_their_password(course, teacher):
    go_ahead = asked(teacher, "staff", name="helper")
    password = ex8("staff", "helper").split()[-1]
    assert "has an account already" in teacher.fill("staff", name="Helper").text
    assert "out of date" in go_ahead().text
    assert has_password(course, "helper", password)


def test_an_account_that_is_made_again_has_another_password(course, teacher):
    go_ahead = asked(teacher, "staff", name="helper")
    first = secret_on(go_ahead())
    teacher.fill("staff-close", name="helper").raise_for_status()
    assert not go_ahead().ok
    assert secret_on(teacher.fill("staff", name="helper")) != first


@pytest.mark.parametrize(
    ("path", "fields"),
    [("token", {"student": ONE}), ("staff", {"name": "helper"}), ("staff-password", {"name": "teacher"})],
)
def test_a_new_secret_is_asked_about_and_made_once_however_often_the_form_is_sent(teacher, path, fields):
    before = ex8("history").splitlines()
    go_ahead = asked(teacher, path, **fields)
    assert ex8("history").splitlines() == before
    with ThreadPoolExecutor(2) as pool:
        double_click = [pool.submit(go_ahead), pool.submit(go_ahead)]
    replies = [*(each.result() for each in double_click), go_ahead()]
    assert len({secret_on(reply) for reply in replies}) == 1
    assert len(ex8("history").splitlines()) == len(before) + 1


def test_an_old_page_neither_stops_nor_shows_a_newer_token(course, teacher):
    go_ahead = asked(teacher, "token", student=ONE)
    go_ahead().raise_for_status()
    newer = secret_on(teacher.fill("token", student=ONE))
    assert "out of date" in go_ahead().text
    assert holder(course, newer) == ONE
    assert tokens_in_file(course)[ONE] == newer


def test_a_students_new_token_ends_their_other_sign_ins_only(course, url):
    tokens = tokens_in_file(course)
    here, elsewhere = Person(url, token=tokens[ONE]), Person(url, token=tokens[ONE])
    classmate = Person(url, token=tokens["student-02"])
    assert holder(course, secret_on(here.fill("token"))) == ONE
    assert holder(course, tokens[ONE]) is None
    assert [person.open().url.endswith("/sign-in") for person in (here, elsewhere, classmate)] == [False, True, False]


def by_command(teacher, course):
    ex8("withdraw", ONE)


def by_button(teacher, course):
    teacher.fill("withdraw", student=ONE).raise_for_status()


def by_list(teacher, course):
    course.with_name("leaving.csv").write_text(f"student\n{ONE}\n")
    ex8("roster", "leaving.csv", "--remove")


@pytest.mark.parametrize("has_work", [True, False])
@pytest.mark.parametrize("leave", [by_command, by_button, by_list])
def test_leaving_stops_the_token_and_keeps_the_work_and_undo_brings_it_back(course, url, teacher, leave, has_work):
    tokens = tokens_in_file(course)
    sender = Student(url, tokens[ONE])
    student = Person(url, token=tokens[ONE])
    if has_work:
        sender.send(SOLVED)
    leave(teacher, course)
    assert sender.put(json={"cells": SOLVED}).status_code == 401
    assert student.open().url.endswith("/sign-in")
    assert requests.post(f"{url}/sign-in", {"token": tokens[ONE]}).status_code == 401
    assert not teacher.fill("token", student=ONE).ok
    assert list(tokens_in_file(course)) == ["student-02"]
    assert (ONE in teacher.open("grades.csv").text) == has_work
    if has_work:
        assert "submission?id=1" in teacher.open(f"student?id={ONE}").text

    tokens["student-02"] = secret_on(teacher.fill("token", student="student-02"))
    ex8("undo")
    assert tokens_in_file(course) == tokens
    assert sender.put(json={"cells": SOLVED}).ok


def test_a_roster_says_whom_it_brings_back(course):
    ex8("withdraw", ONE)
    assert f"No longer withdrawn: {ONE}." in ex8("roster", "roster.csv")
    assert holder(course, tokens_in_file(course)[ONE]) == ONE


def test_in_a_browser_an_assistant_is_added_and_reload_shows_the_same_password(course, url, browser):
    page = signed_in(browser, url, Name="teacher", Password=ex8("staff", "teacher").split()[-1])
    click(page, re.compile("^Course$"))
    page.get_by_label("New account").fill("helper")
    page.get_by_label("Lab A 1 student").check()
    assert "Add helper, as an assistant for Lab A?" in click(page, re.compile("^Add$"))
    click(page, "Go ahead")
    password = page.inner_text(".secret")
    page.reload()
    assert page.inner_text(".secret") == password
    assert "helper is an assistant for Lab A." in click(page, "Done")
    assert has_password(course, "helper", password)
