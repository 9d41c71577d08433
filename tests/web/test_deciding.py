"""Staff decide whose work it is and what it earns, and can take back a slip."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import nbformat
import pytest

from tests.support import (
    EIGHTY,
    NEEDS_A_PACKAGE,
    SOLVED,
    handout,
    notebook,
    serving,
    wait_until,
    zipped,
)
from tests.visitors import Student, enrolled, staff

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def served(tmp_path):
    folder = tmp_path / "course"
    tokens = enrolled(folder, 2)
    with serving(folder) as (url, _):
        yield url, folder, tokens


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    """At a server that tests share. Each has different students in it."""
    folder = tmp_path_factory.mktemp("deciding") / "course"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("EX8_DATABASE_URL", raising=False)
        enrolled(folder, 4)
        with serving(folder) as (url, _):
            yield staff(url, folder)


def upload(assistant, name, cells, **fields):
    reply = assistant.fill("work", {"file": (name, notebook(cells))}, **fields)
    wait_until(lambda: "Everything is graded" in assistant.open("progress").text)
    return reply.text


def outcome(assistant, student):
    rows = csv.DictReader(io.StringIO(assistant.open("grades.csv").content.decode("utf-8-sig")))
    [row] = [row for row in rows if row["student"] == student]
    return row["total"], row["status"]


def test_work_that_names_nobody_is_refused(assistant):
    assert "does not say whose it is" in upload(assistant, "ex8.ipynb", SOLVED)


def test_new_work_under_a_placed_name_is_not_guessed_to_be_the_same_students(assistant):
    upload(assistant, "homework.ipynb", EIGHTY)
    assistant.fill("assign", name="homework", owners="student-01")
    upload(assistant, "homework.ipynb", SOLVED)
    assert outcome(assistant, "student-01") == ("80", "review")
    assert outcome(assistant, "student-02") == ("", "missing")
    assistant.fill("assign", name="homework", owners="student-02")
    assert outcome(assistant, "student-01") == ("80", "graded")
    assert outcome(assistant, "student-02") == ("100", "graded")


def test_a_notebook_goes_to_the_student_who_is_typed_in_any_case(assistant):
    upload(assistant, "ex8.ipynb", EIGHTY, student="student-03")
    upload(assistant, "ex8.ipynb", NEEDS_A_PACKAGE, student="STUDENT-03")
    assert outcome(assistant, "student-03") == ("100", "graded")


def test_an_acceptance_can_be_undone(assistant):
    upload(assistant, "ex8.ipynb", [*NEEDS_A_PACKAGE, "theirs = 4"], student="student-04")
    assistant.fill("decide", student="student-04", action="accept")
    assert outcome(assistant, "student-04") == ("85", "graded")
    newest = re.search(r"Undo action (\d+)", assistant.open("student?id=student-04").text)[1]
    assistant.fill("undo", number=newest)
    assert outcome(assistant, "student-04") == ("85", "review")


def test_two_assistants_never_overwrite_each_other(folder):
    [token] = enrolled(folder, 1)
    with serving(folder) as (url, _), ThreadPoolExecutor(4) as threads:
        crew = [staff(url, folder, f"assistant-{n}") for n in range(4)]
        crew[0].fill("points", seconds=10, **{"points-1": 15, "points-q1": 4, "points-q2": 4}).raise_for_status()
        Student(url, token).submit(NEEDS_A_PACKAGE, answers={"q1": "One", "q2": "Two"})
        pages = [one.open("mark?question=q1&student=student-01").text for one in crew]

        def mark(n, question="q1"):
            return crew[n].fill("mark", page=pages[n], question=question, student="student-01", points=n)

        replies = list(threads.map(mark, range(4)))
        [winner] = [n for n, reply in enumerate(replies) if reply.ok]
        assert all(f"assistant-{winner} has decided" in reply.text for reply in replies if not reply.ok)
        assert mark(3, "q2").ok
        assert f"student-01,0,{winner},3," in crew[0].open("grades.csv").text


def test_work_that_came_after_the_page_was_opened_is_not_accepted(served):
    url, folder, tokens = served
    assistant = staff(url, folder)
    student = Student(url, tokens[0])
    student.submit(NEEDS_A_PACKAGE)
    opened = assistant.open("review").text
    student.submit([*NEEDS_A_PACKAGE, "more = 1"])
    assert "has new work" in assistant.fill("decide", page=opened, student="student-01", action="accept").text


def test_a_marker_sees_every_answer_wherever_it_was_written(served):
    url, folder, tokens = served
    assistant = staff(url, folder)
    assistant.fill("points", seconds=10, **{"points-1": 15, "points-q1": 4})
    elsewhere = handout()
    elsewhere.cells.append(nbformat.v4.new_markdown_cell("At the end."))
    work = {f"student-02/{name}.ipynb": nbformat.writes(handout(q1=name)) for name in ("ex8", "final")}
    assistant.fill("work", {"file": ("class.zip", zipped(work | {"student-01/ex8.ipynb": nbformat.writes(elsewhere)}))})
    wait_until(lambda: "Everything is graded" in assistant.open("progress").text)
    assert "[In final.ipynb]<br>\nfinal" in assistant.open("student?id=student-02").text
    page = assistant.open("mark?student=student-02").text
    assert "[In one of several files]<br>\nfinal" in page and ".ipynb" not in page
    assert "added elsewhere.]<br>\nAt the end.</p>" in assistant.open("mark?student=student-01").text


def test_a_marker_says_which_answer_a_mark_is_for_if_it_was_rewritten_late(served):
    url, folder, tokens = served
    assistant = staff(url, folder)
    assistant.fill("points", seconds=10, **{"points-1": 15, "points-q1": 4})
    assistant.fill("work", {"file": ("student-01.ipynb", nbformat.writes(handout(q1="On time.")))})
    wait_until(lambda: "Everything is graded" in assistant.open("progress").text)
    assistant.fill(
        "deadline", when=f"{datetime.now(timezone.utc) - timedelta(hours=1):%F %R}", zone="UTC", **{"late-per-day": 25}
    )
    Student(url, tokens[0]).submit(SOLVED, answers={"q1": "Rewritten."})
    page = assistant.open("mark?student=student-01").text
    late, on_time = re.findall(r'name="answer" value="(\d+)"', page)
    assert not assistant.fill("mark", student="student-01", answer=late).ok
    for answer, counted in (("", "4,19,review"), (late, "3,18,graded"), (on_time, "4,19,graded")):
        assistant.fill("mark", student="student-01", tick=0, points=4, answer=answer)
        assert f"student-01,15,{counted}" in assistant.open("grades.csv").text
    assert 'data-key="o" value="4"' in assistant.open("mark?student=student-01").text
