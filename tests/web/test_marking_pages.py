"""The pages that save a mark: it reaches the student who was shown, once, and is what the marker last did."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import nbformat
import psutil
import pytest

from ex8_staff.store.course import Course
from tests.courses import decisions_in
from tests.support import NEEDS_A_PACKAGE, SOLVED, ex8, handout, notebook, serving, wait_until
from tests.visitors import Student, enrolled, staff

pytestmark = pytest.mark.usefixtures("sandbox")
ONE, TWO, THREE = "student-01", "student-02", "student-03"


class Term:
    """A served course of three students, in which part 1 is worth 15 and q1 is worth 4."""

    def __init__(self, folder, url, process, tokens):
        self.folder, self.url, self.process = folder, url, process
        self.students = [Student(url, token) for token in tokens]
        self.marker = staff(url, folder)
        self.marker.fill("points", seconds=10, **{"points-1": 15, "points-q1": 4}).raise_for_status()

    def column(self, name):
        return [row[name] for row in csv.DictReader(io.StringIO(self.marker.open("grades.csv").text))]

    def decisions(self):
        with Course(self.folder) as course:
            return [(made.name, made.kind) for made in decisions_in(course)]

    def upload(self, name, text):
        self.marker.fill("work", {"file": (name, text)}).raise_for_status()
        wait_until(lambda: "Everything is graded" in self.marker.open("progress").text)

    def pass_the_deadline(self):
        when = datetime.now(timezone.utc) - timedelta(hours=1)
        self.marker.fill("deadline", when=f"{when:%F %R}", zone="UTC").raise_for_status()

    def in_browser(self, browser, path, **options):
        context = browser.new_context(**options)
        context.add_cookies([{"name": c.name, "value": c.value, "url": self.url} for c in self.marker.cookies])
        page = context.new_page()
        page.goto(f"{self.url}/{path}")
        return page


@pytest.fixture
def term(folder):
    tokens = enrolled(folder, 3)
    with serving(folder) as (url, process):
        yield Term(folder, url, process, tokens)


def press(page, button):
    """By the keyboard, which also works in the moment after a page arrives."""
    with page.expect_navigation():
        page.get_by_role("button", name=button).press("Enter")


def test_back_and_reload_stay_with_the_student_who_was_marked(term, browser):
    for student in term.students:
        student.submit(answers={"q1": "Because."})
    page = term.in_browser(browser, f"mark?student={ONE}")
    first = page.inner_text("#handle")
    page.locator("[name=tick]").first.check()
    page.get_by_label("Comment").fill("For the first.")
    press(page, "Save")
    second = page.inner_text("#handle")
    page.reload()
    assert page.inner_text("#handle") == second != first
    page.go_back()
    assert page.inner_text("#handle") == first
    page.locator("[name=tick]").nth(1).check()
    press(page, "Save")
    assert term.column("q1") == ["2", "", ""]


def test_back_after_accepting_a_row_offers_no_other_row_in_its_place(term, browser):
    for student in term.students[:2]:
        student.submit(NEEDS_A_PACKAGE)
    page = term.in_browser(browser, "review")
    press(page, "Accept")
    assert TWO in page.inner_text("h1")
    page.go_back()
    page.reload()
    assert ONE in page.inner_text("h1") and "Nothing about this row waits" in page.inner_text("body")
    assert term.decisions() == [(ONE, "accept")]


def test_a_double_click_saves_once(term, browser):
    for student in term.students[:2]:
        student.submit(answers={"q1": "Because."})
    page = term.in_browser(browser, f"mark?student={ONE}")
    page.get_by_label("Or type").fill("3")

    def send_twice(route):  # a browser gives up on its first request, but the server has it already
        route.fetch(max_redirects=0)
        route.continue_()

    page.route(f"{term.url}/mark", send_twice)
    page.get_by_role("button", name="Save").dblclick()
    page.get_by_text("Gave that answer 3").wait_for()
    assert term.decisions() == [(ONE, "override")]

    # While the page that follows is new, a click goes through none of its buttons.
    page.evaluate("document.querySelector('.main').style.animation = 'none'")
    page.evaluate("document.querySelector('.main').offsetTop")
    restarted = "button => { button.style.animation = ''; return getComputedStyle(button).pointerEvents }"
    assert page.locator(".main").evaluate(restarted) == "none"


def test_each_form_that_is_sent_twice_at_once_is_saved_once(term):
    term.students[0].submit(NEEDS_A_PACKAGE, answers={"q1": "Because."})
    term.students[1].submit()
    term.upload("homework.ipynb", notebook(SOLVED))
    forms = [
        ("mark", {"student": ONE, "tick": [0, 1], "reason": "Half."}),
        ("mark-blanks", {"student": TWO}),
        ("decide", {"student": ONE, "action": "accept"}),
        ("decide", {"student": ONE, "action": "reopen"}),
        ("decide", {"student": ONE, "action": "override", "points-1": "7,5", "reason": "On paper."}),
        ("decide", {"student": ONE, "action": "override", "points-1": "auto", "reason": "A slip."}),
        ("assign", {"name": "homework", "action": "assign", "owners": THREE.upper()}),
        ("assign", {"name": "homework", "action": "nobody"}),
    ]
    for count, (path, fields) in enumerate(forms, 1):
        page = term.marker.open(f"mark?student={ONE}").text
        with ThreadPoolExecutor(2) as threads:
            replies = [threads.submit(term.marker.fill, path, page=page, **fields) for _ in range(2)]
        assert [reply.result().status_code for reply in replies] == [200, 200], fields
        assert len(term.decisions()) == count, fields


def test_an_old_page_replaces_ones_own_mark_but_not_a_colleagues(term):
    term.students[0].submit(answers={"q1": "Because."})
    page = term.marker.open("mark").text
    for points in (1, 2, 1):
        assert term.marker.fill("mark", page=page, student=ONE, points=points).ok
        assert term.column("q1")[0] == str(points)
    staff(term.url, term.folder, "colleague").fill("mark", student=ONE, points=4)
    assert "colleague has decided" in term.marker.fill("mark", page=page, student=ONE, points=3).text
    assert term.column("q1")[0] == "4"


def test_a_late_answer_is_shown_as_late_and_is_not_blank(term):
    term.students[0].submit()
    term.pass_the_deadline()
    term.students[1].submit(answers={"q1": "Better late."})
    page = term.marker.open(f"mark?student={TWO}").text
    assert "Too late to count" in page and "Better late." in page
    assert "No answer was found for 1 student." in page
    term.marker.fill("mark-blanks", page=page, student=[ONE, TWO])
    assert term.column("q1") == ["0", "", ""]


def test_work_that_waits_to_be_graded_is_not_blank_and_its_row_is_listed(term):
    term.students[0].submit()
    page = term.marker.open("mark").text
    assert "Give them 0" in page
    graders = psutil.Process(term.process.pid).children()
    for grader in graders:
        grader.suspend()
    try:
        term.students[0].send(answers={"q1": "Just in."})
        term.students[1].send()
        assert "Give them 0" not in term.marker.open("mark").text
        assert "1 unmarked, since new work has come" in term.marker.fill("mark-blanks", page=page, student=ONE).text
        assert term.column("status")[1] == "review" and TWO in term.marker.open("review").text
    finally:
        for grader in graders:
            grader.resume()
    assert term.decisions() == []


@pytest.mark.parametrize("has_scripts", [True, False])
def test_the_mark_is_what_the_marker_last_did(term, browser, has_scripts):
    term.students[0].submit(answers={"q1": "Because."})
    page = term.in_browser(browser, "mark", java_script_enabled=has_scripts)
    steps = [
        (lambda: page.get_by_label("Or type").fill("3.5"), "3.5"),
        (lambda: page.get_by_label("Comment").fill("Only the comment changes."), "3.5"),
        (lambda: page.locator("[name=tick]").first.check(), "1"),
        (lambda: page.get_by_label("Comment").fill("Again."), "1"),
        (lambda: page.get_by_label("Or type").fill("2.5"), "2.5"),
        (lambda: page.locator("[name=tick]").first.check(), "1"),
    ]
    for step, expected in steps:
        page.goto(f"{term.url}/mark?student={ONE}")
        step()
        press(page, "Save")
        assert term.column("q1")[0] == expected


def test_a_groups_mark_is_corrected_for_all_but_a_member_who_was_marked_alone(term):
    term.upload("team.ipynb", nbformat.writes(handout(q1="Ours.")))
    term.marker.fill("assign", name="team", owners=f"{ONE}, {TWO}, {THREE}")
    assert "the answer of a group of 3." in term.marker.open(f"mark?student={TWO}").text
    steps = [
        (ONE, 3, "", ["3", "3", "3"]),
        (TWO, 2, "", ["2", "2", "2"]),
        (THREE, 1, "yes", ["2", "2", "1"]),
        (ONE, 4, "", ["4", "4", "1"]),
        (THREE, 3, "", ["3", "3", "3"]),
    ]
    for student, points, alone, expected in steps:
        term.marker.fill("mark", student=student, points=points, alone=alone)
        assert term.column("q1") == expected
    ex8("override", TWO, "q1=0", "--course", term.folder)
    assert "leaves out 1 member" in term.marker.open(f"mark?student={ONE}").text
    term.marker.fill("mark", student=ONE, points=2)
    assert term.column("q1") == ["2", "0", "2"]


@pytest.mark.parametrize(("given", "page", "way_out"), [("1=5", "mark", "q1=0"), ("q1=2", "review", "1=0")])
def test_a_row_with_a_mark_and_no_work_is_listed(term, given, page, way_out):
    ex8("override", ONE, given, "--reason", "On paper.", "--course", term.folder)
    assert term.column("status")[0] == "review"
    assert term.marker.open(f"{page}?student={ONE}").url.startswith(term.marker.open(page).url)
    part, points = way_out.split("=")
    term.marker.fill("decide", student=ONE, action="override", reason="None.", **{f"points-{part}": points})
    assert term.column("status")[0] == "graded"
