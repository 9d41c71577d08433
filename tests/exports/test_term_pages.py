"""The term's overview, gradebook and downloads in the pages."""

import base64
import html
import re

import pytest

from tests.exports.test_term_csv import hand_in
from tests.exports.test_term_upload import CANVAS
from tests.servers import serving_without_grading
from tests.support import ex8, table
from tests.visitors import Person, staff


@pytest.fixture
def url(term):
    with serving_without_grading(term) as url:
        yield url


@pytest.fixture
def instructor(url, term):
    return staff(url, term, "teacher")


def student(url, term, name):
    return Person(url, token=table(term / "tokens.csv")[name]["token"])


def assistant_of(url, section):
    said = ex8("staff", "helper", "--assistant", "--section", section)
    return Person(url, name="helper", password=said.split()[-1])


def text(response):
    response.raise_for_status()
    body = response.text.partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def offered(response):
    return base64.b64decode(re.search(r'base64,(.*?)"', response.text)[1]).decode()


def test_staff_see_how_far_each_assignment_has_come(term, instructor):
    hand_in(term, "student-02.ipynb", "--assignment", "week10")
    page = text(instructor.open())
    assert "week1 open Report · Settings none 0 of 4 2 1 0 70 of 100" in page
    assert "week10 hidden Report · Settings none 1 of 4 3 0 0 23.5 of 100" in page


def test_the_gradebook_tells_a_total_from_a_sum_so_far(instructor):
    page = text(instructor.open("gradebook"))
    assert "<b>Student 04</b> missing missing" in page
    assert "Student 02 40 40 missing" in page
    assert "Student 03 60 so far review 60" in page


def test_the_gradebook_sorts_by_an_assignment(instructor):
    page = text(instructor.open("gradebook?sort=-a/week10"))
    assert re.findall(r"student-\d\d", page) == ["student-03", "student-01", "student-02"]


@pytest.mark.parametrize("path", ["gradebook", "a/week1/"])
def test_a_search_needs_no_accents(instructor, path):
    for typed in ("eleve orsted", "ÉLÈVE"):
        assert re.findall(r"student-\d\d", text(instructor.open(f"{path}?search={typed}"))) == ["student-01"]


def test_an_assistant_sees_their_sections_alone(url):
    assistant = assistant_of(url, "A")
    assert "week1 open Report none 0 of 2 2 0 0 70 of 100" in text(assistant.open())
    assert re.findall(r"student-\d\d", text(assistant.open("gradebook"))) == ["student-01", "student-02"]
    assert assistant.open("term.csv").status_code == 403


def test_a_student_sees_their_mark_and_nothing_of_a_hidden_assignment(url, term):
    page = student(url, term, "student-01").open()
    assert "Your mark: 100 of 100 There is no deadline." in text(page)
    assert "week10" not in page.text
    assert text(page).count("Download the handout") == 1


def test_a_student_sees_their_own_deadline(url, term):
    ex8("deadline", "2198-01-01", "--zone", "UTC", "--assignment", "week1")
    ex8("deadline", "2199-01-01", "--student", "student-02", "--assignment", "week1")
    assert re.search("2199-01-01.*your extension", text(student(url, term, "student-02").open()))
    assert "2199" not in text(student(url, term, "student-01").open())


def test_a_held_mark_stays_held_in_a_students_list(url, term, instructor):
    hand_in(term, "student-01.ipynb", "--assignment", "week1")
    instructor.fill("a/week1/showing", action="hold").raise_for_status()
    assert "Your mark: 0 of 100 provisional" in text(student(url, term, "student-01").open())


def test_the_pages_give_the_same_term_csv_as_the_command(term, instructor):
    ex8("export", "--to", "term")
    assert instructor.open("term.csv").content == (term / "term.csv").read_bytes()
    page = instructor.open("term-export?section=B")
    assert "student-03,,60," in offered(page)
    assert "student-01" not in offered(page)
    assert "(under review, so no total): student-03" in text(page)


def test_the_pages_fill_several_columns(instructor):
    page = instructor.fill(
        "export", {"file": ("in.csv", CANVAS)}, to="canvas", current="on", **{"column-week1": "Quiz"}
    )
    assert "One,101,student-01,A,2.10,5.00" in offered(page)


def test_a_refusal_in_the_pages_names_no_option(instructor):
    unnamed = {"file": ("in.csv", CANVAS.replace("Week", "Sheet"))}
    for path, to, message in [
        ("export", "canvas", "Name the columns for week1 and week10"),
        ("a/week1/export", "canvas", "column in in.csv"),
        ("export", "moodle", "for one assignment"),
    ]:
        page = instructor.fill(path, unnamed, to=to)
        assert page.status_code == 400
        assert message in page.text
        assert "--column" not in page.text
