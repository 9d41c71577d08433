"""A seeded term of random actions on two assignments, with commands and in the pages, beside an independent model."""

import csv
import io
import os
import re

import pytest

from ex8_staff.store.course import Course
from tests.actions.doing import ASSIGNMENTS, SECTIONS, RandomTerm, roster_text
from tests.actions.model import PARTS
from tests.assignments import add_assignment
from tests.support import ex8, serving, table, wait_until
from tests.visitors import Person, Student

pytestmark = pytest.mark.usefixtures("sandbox")
STEPS = int(os.environ.get("EX8_TEST_STEPS", 25))


def test_a_random_term_agrees_with_the_model_everywhere(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    for name in ASSIGNMENTS:
        add_assignment(folder, name)
    folder.with_name("roster.csv").write_text(roster_text(SECTIONS))
    ex8("roster", "roster.csv", "--course", folder)
    with serving(folder) as (url, _), Course(folder) as course:
        seed = os.environ.get("EX8_TEST_SEED", course.engine.name)  # another term on each database
        term = RandomTerm(course, url, seed)
        try:
            for name in ASSIGNMENTS:
                for student in list(SECTIONS)[1:3]:
                    term.upload(name, student)
                term.mark_mistake(name, None)
            for _ in range(STEPS):
                step_and_check(term)
            for name in ASSIGNMENTS:
                path = folder / "assignments" / name / "grades.csv"
                wait_until(lambda: table(path) == rows_in(grades(term)[name]))  # noqa: B023
        finally:
            print("\n".join(term.log))


def step_and_check(term):
    before = grades(term)
    deeds_before = len(term.deeds)
    term.step()
    after = grades(term)
    for deed in term.deeds[deeds_before:]:
        if deed.number:
            check_the_count(term, deed, before, after)
            check_that_undo_restores(term, deed.number, before, after)
    for name in ASSIGNMENTS:
        rows = rows_in(after[name])
        check_against_the_model(term.state(name), rows)
        check_that_staff_see_the_same(term, name, rows)
        check_the_reviews(term, name, rows)
        check_what_the_assistant_sees(term, name)
        for student in SECTIONS:
            check_what_the_student_sees(term, name, student, rows.get(student))
    check_the_term_gradebook(term, after)


def grades(term):
    """Each assignment's grades.csv, from the pages."""
    return {name: term.instructor.open(f"a/{name}/grades.csv").text for name in ASSIGNMENTS}


def rows_in(text):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))}


def marks_in(text):
    rows = rows_in(text)
    return {student: (row["total"], row["status"]) for student, row in rows.items() if row["status"] != "missing"}


def check_the_count(term, deed, before, after):
    changed = 0
    for name in ASSIGNMENTS:
        old, new = marks_in(before[name]), marks_in(after[name])
        changed += sum(old.get(student) != new.get(student) for student in SECTIONS)
    said = term.marks_said_to_change(deed.number)
    is_yet_to_be_counted = deed.kind == "work" and said is None
    assert said == changed or is_yet_to_be_counted


def check_that_undo_restores(term, action, before, after):
    undo = term.take_back(action)
    assert grades(term) == before
    term.take_back(undo)
    assert grades(term) == after


def check_against_the_model(state, rows):
    for student in SECTIONS:
        if student in state.withdrawn and state.statuses(student) == {"missing"}:
            assert student not in rows
            continue
        row = rows[student]
        assert row["status"] in state.statuses(student), row
        assert (float(row["total"]) if row["total"] else None) == state.total(student), row
        for part in PARTS:
            assert 0 <= float(row[f"part{part}"] or 0) <= state.points[part]


def check_that_staff_see_the_same(term, name, rows):
    out = term.folder.with_name("exported.csv")
    ex8("export", "--to", "csv", "--out", out, "--assignment", name, "--course", term.folder)
    assert table(out) == rows
    as_json = term.instructor.open(f"a/{name}/results.json").json()["students"]
    class_page = term.instructor.open(f"a/{name}/").text
    assert as_json.keys() == rows.keys()
    for student, row in rows.items():
        assert as_json[student]["total"] == (float(row["total"]) if row["total"] else None)
        on_the_page = re.search(rf'>{student}</a>.*?<b>(.*?)</b>.*?class="tag (\w+)"', class_page, re.DOTALL)
        assert on_the_page.groups() == (row["total"], row["status"])


def check_the_term_gradebook(term, texts):
    ex8("export", "--to", "term", "--course", term.folder)
    whole_term = table(term.folder / "term.csv")
    for name in ASSIGNMENTS:
        for student, row in rows_in(texts[name]).items():
            assert whole_term[student][name] == (row["total"] if row["status"] == "graded" else "")


def check_the_reviews(term, name, rows):
    """Each is listed, and accepting it would settle it."""
    listed = set(re.findall(r"student=(student-\d+)", term.instructor.open(f"a/{name}/review-all").text))
    assert listed == {student for student, row in rows.items() if row["status"] == "review"}
    for student in sorted(listed):
        doubt = (name, student, rows[student]["note"])
        if doubt in term.doubts_tried:
            continue
        term.doubts_tried.add(doubt)
        term.accept(name, student)
        assert rows_in(grades(term)[name])[student]["status"] == "graded"
        term.take_back(term.deeds[-1].number)


def check_what_the_assistant_sees(term, name):
    seen = "".join(term.assistant.open(path).text for path in ("", f"a/{name}/", f"a/{name}/review-all"))
    for student, section in SECTIONS.items():
        is_theirs = section == "mon"
        assert term.assistant.open(f"a/{name}/student?id={student}").ok == is_theirs
        assert is_theirs or student not in seen
    assert term.assistant.open("tokens.csv").status_code == 403


def check_what_the_student_sees(term, name, student, row):
    state = term.state(name)
    visitor = Person(term.url)
    signing_in = visitor.post(f"{term.url}/sign-in", {"token": term.tokens[student]})
    assert signing_in.ok == (student not in state.withdrawn)
    if not signing_in.ok:
        return
    page = visitor.open(f"a/{name}/")
    assert page.ok == state.is_open == (f"a/{name}/" in signing_in.text)
    if not page.ok:
        return
    if row["total"]:
        assert f"Your mark: {row['total']} of {sum(state.points.values())}<" in page.text

    theirs = state.work_of(student)
    seen = signing_in.text + page.text
    for work in term.standing_work():
        submission = visitor.open(f"a/{name}/submission?id={work.number}&student={work.filed_under}")
        assert submission.ok == (work in theirs)
        assert (work.text in seen + submission.text) == (work in theirs)
        if work.ticket and work in theirs and work.filed_under == student:
            receipt = Student(term.url, term.tokens[student]).receipt(work.ticket)
            assert (receipt["total"], receipt["is_settled"]) == (float(row["total"]), row["status"] == "graded")
    assert not any(other in seen for other in SECTIONS if other != student)
