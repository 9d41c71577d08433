"""Actions that are made, or taken back, in an order that nobody planned."""

import json
import shutil

import pytest

from ex8.errors import Ex8Error
from ex8_staff.actions.performing import Author, perform
from ex8_staff.actions.undoing import undo
from ex8_staff.gradebook.term import Term
from ex8_staff.queue.due import Grading
from ex8_staff.queue.turns import Turns
from ex8_staff.queue.working import Lookout
from ex8_staff.store.assignments import Assignment
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import Sent, add_sent, read_work
from tests.actions.test_undoing import number_of
from tests.assignments import add_exercise
from tests.support import COST, EIGHTY, SOLVED, ex8, outcomes, table

pytestmark = pytest.mark.usefixtures("sandbox")
ONE, TWO = "student-01", "student-02"
FULL, PARTLY, MISSING = ("100", "graded"), ("80", "graded"), ("", "missing")


@pytest.fixture
def do(folder, tmp_path, monkeypatch):
    """Runs a command on the course, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **how: ex8(*arguments, "--course", folder, **how)


def points_of(folder, name):
    with Course(folder) as course:
        return Term(course).book(name).policy.points


def give_points(source, points):
    (source / "grader_config.json").write_text(json.dumps({"points": points}))


def test_undoing_an_upload_leaves_the_work_that_a_later_one_brought_too(run, hand_in, folder):
    run("grade", hand_in("slip.zip", {f"{ONE}.ipynb": SOLVED, f"{TWO}.ipynb": SOLVED}))
    run("grade", hand_in("mended.zip", {f"{ONE}.ipynb": SOLVED, f"{TWO}.ipynb": EIGHTY}))
    mended = number_of("mended.zip", folder)
    assert run("undo", number_of("slip.zip", folder)) == {ONE: FULL, TWO: PARTLY}
    run("grade", "--again")
    assert "2 submissions" in run.said
    assert run("undo", mended) == {}


def test_work_that_was_sent_is_still_shown_when_its_senders_roster_is_undone(run, hand_in, folder, tmp_path):
    (tmp_path / "first.csv").write_text(f"student\n{ONE}\n")
    (tmp_path / "second.csv").write_text(f"student\n{TWO}\nstudent-03\n")
    run("roster", "first.csv")
    run("roster", "second.csv")
    run("grade", hand_in("class.zip", {f"{ONE}.ipynb": SOLVED}))
    with Course(folder) as course:
        add_sent(course, [Sent("ex8", TWO, "ticket", read_work(course, 1), 0)])
    run("grade")
    assert run("undo", number_of("second.csv", folder)) == {ONE: FULL, TWO: FULL}
    assert run.rows[TWO]["note"] == "Withdrawn."


def test_an_update_that_is_undone_and_made_again_brings_its_points(do, folder):
    source = add_exercise(folder, "week1")
    give_points(source, {"1": 1, "2": 2})
    do("add", source)
    do("undo")
    do("add", source)
    assert points_of(folder, "week1") == {1: 1, 2: 2}


def test_grading_after_an_update_is_undone_keeps_the_points_that_staff_gave(do, folder, tmp_path):
    source = add_exercise(folder, "week1")
    give_points(tmp_path, {"1": 7, "2": 8})
    do("grade", "--config", "grader_config.json")
    give_points(source, {"1": 1, "2": 2})
    do("add", source)
    do("undo")
    do("grade")
    assert points_of(folder, "week1") == {1: 7, 2: 8}


def test_an_assignment_that_is_undone_and_added_again_takes_its_config(do, folder, tmp_path):
    add_exercise(folder, "week1")
    give_points(tmp_path, {"1": 99})
    do("add")
    do("undo")
    do("add")
    assert points_of(folder, "ex8")[1] == 99


@pytest.fixture
def second_undone(do, folder, hand_in):
    """The folder of week1, which had work and has been taken out of the course."""
    do("add")
    source = add_exercise(folder, "week1")
    do("grade", hand_in("class.zip", {f"{ONE}.ipynb": [COST]}), "--assignment", "week1")
    do("undo", number_of("Added week1", folder))
    return source


def test_old_work_is_marked_again_when_its_assignment_comes_back_changed(second_undone, do, folder):
    definition = second_undone / "exercise.py"
    definition.write_text(definition.read_text().replace("(30, 3)", "(31, 3)"))
    do("add", second_undone)
    with Course(folder) as course:
        assert len(Grading(Assignment(course, "week1")).behind()) == 1


def test_bringing_an_assignment_back_counts_its_marks_and_writes_every_gradebook(second_undone, do, folder):
    shutil.rmtree(folder / "assignments")
    assert "1 mark changed" in do("undo", number_of("Undid", folder))
    assert outcomes(table(folder / "assignments/week1/grades.csv")) == {ONE: ("40", "graded")}
    assert (folder / "assignments/ex8/grades.csv").exists()


def test_no_gradebook_is_left_behind_that_would_pass_for_current(second_undone, folder):
    assert list(folder.rglob("grades.csv")) == [folder / "grades.csv"]


def test_grading_for_an_assignment_that_has_gone_is_refused_plainly(second_undone, folder):
    with Course(folder) as course, pytest.raises(Ex8Error, match="taken out"):
        Grading(Assignment(course, "week1"))


def test_two_undos_that_were_each_shown_first_cannot_empty_the_course(do, folder):
    do("add")
    add_exercise(folder, "week1")
    numbers = [int(number_of(f"Added {name}", folder)) for name in ("ex8", "week1")]
    with Course(folder) as course:
        term = Term(course)
        first, second = (undo(term, number) for number in numbers)
        perform(term, first, Author("instructor"))
        with pytest.raises(Ex8Error, match="at least one"):
            perform(term, second, Author("instructor"))
        assert term.names() == ["week1"]


def test_a_server_marks_an_upload_again_that_comes_back_after_an_update(do, folder, hand_in):
    source = add_exercise(folder, "week1")
    do("grade", hand_in("class.zip", {f"{ONE}.ipynb": [COST]}))
    do("undo")
    give_points(source, {"1": 1, "2": 2})
    do("add", source)
    offered = []
    turns = Turns()
    turns.offer_again = offered.extend
    with Course(folder) as course:
        lookout = Lookout(course, turns)
        lookout._survey()
        assert not offered
        do("undo", number_of("Undid", folder))
        lookout._survey()
    assert [submission.label.name for submission in offered] == [ONE]


def test_a_name_that_differs_from_an_assignments_only_in_case_is_refused(do, folder, tmp_path):
    source = add_exercise(folder, "week1")
    other = shutil.copytree(source, tmp_path / "other")
    (other / "exercise.py").write_text((source / "exercise.py").read_text().replace('"week1"', '"Week1"'))
    assert "only in letter case" in do("add", other, succeeds=False)


def test_groups_that_were_given_from_an_exercises_folder_stay_with_it(do, folder, tmp_path, monkeypatch):
    ex8("new", "week1")
    (tmp_path / "groups.csv").write_text(f"student,group\n{ONE},Red\n")
    monkeypatch.chdir(tmp_path / "week1")
    do("roster", tmp_path / "groups.csv")
    add_exercise(folder, "week2")
    with Course(folder) as course:
        groups = {book.assignment.name: book.roster.students[ONE].group for book in Term(course).books()}
    assert groups == {"week1": "Red", "week2": ""}


def test_staff_are_told_whose_the_deadline_is_that_began_the_course(do):
    do("deadline", "2027-03-15", "--zone", "UTC")
    ex8("new", "week1")
    assert "is that of ex8, not of week1" in do("add", "week1")
