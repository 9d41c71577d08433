"""The history, and taking an action back, with the commands."""

import re

import pytest

from tests.support import EIGHTY, NEEDS_A_PACKAGE, SOLVED, ex8

pytestmark = pytest.mark.usefixtures("sandbox")
ONE = "student-01"


def number_of(words, folder):
    """Of the last action whose line in the history has these words."""
    return re.findall(rf"^ *(\d+) .*{words}", ex8("history", "--course", folder), re.MULTILINE)[-1]


@pytest.fixture
def enrol(run, tmp_path):
    (tmp_path / "roster.csv").write_text(f"student\n{ONE}\n")
    run("roster", "roster.csv")


def test_a_wrong_upload_is_taken_back_and_can_be_made_again(run, hand_in, folder, enrol):
    run("grade", hand_in("first.zip", {f"{ONE}.ipynb": EIGHTY}))
    wrong = hand_in("wrong.zip", {f"{ONE}.ipynb": SOLVED})
    assert run("grade", wrong) == {ONE: ("100", "graded")}
    assert "wrong.zip.  1 mark changed" in ex8("history", "--course", folder)
    assert run("undo") == {ONE: ("80", "graded")}
    assert "from 100 (graded) to 80 (graded)" in run.said
    assert run("grade", wrong) == {ONE: ("100", "graded")}


def test_undoing_an_old_decision_leaves_a_newer_one(run, hand_in, folder):
    run("grade", hand_in("class.zip", {f"{ONE}.ipynb": EIGHTY}))
    run("override", ONE, "5=3", "--reason", "First")
    run("override", ONE, "5=7", "--reason", "Second")
    assert run("undo", number_of("5=3", folder)) == {ONE: ("87", "graded")}
    assert run("undo") == {ONE: ("80", "graded")}


def test_undoing_an_undo_does_the_action_again(run, hand_in, folder):
    run("grade", hand_in("class.zip", {f"{ONE}.ipynb": EIGHTY}))
    run("override", ONE, "5=3", "--reason", "On paper")
    run("undo")
    assert run("undo", number_of("Undid", folder)) == {ONE: ("83", "graded")}


def test_an_acceptance_of_work_that_is_taken_back_gives_no_0(run, hand_in, folder, enrol):
    run("grade", hand_in("wrong.zip", {f"{ONE}.ipynb": NEEDS_A_PACKAGE}))
    assert run("override", ONE, "--reason", "No packages") == {ONE: ("85", "graded")}
    assert run("undo", number_of("wrong.zip", folder)) == {ONE: ("", "missing")}


def test_a_mark_that_was_given_on_work_that_is_taken_back_is_asked_about(run, hand_in, folder, enrol):
    run("grade", hand_in("theirs.zip", {f"{ONE}.ipynb": EIGHTY}))
    run("grade", hand_in("wrong.zip", {f"{ONE}.ipynb": [*EIGHTY, "another = 'student'"]}))
    run("override", ONE, "5=10", "--reason", "A slip of the pen")
    assert run("undo", number_of("wrong.zip", folder)) == {ONE: ("90", "review")}
    assert "no longer theirs" in run.rows[ONE]["note"]
    assert run("override", ONE, "--reason", "It holds for theirs too") == {ONE: ("90", "graded")}


@pytest.mark.parametrize(("number", "why"), [("99", "no action 99"), (str(10**30), "no action"), ("1", "at least one")])
def test_what_cannot_be_undone_is_refused_with_the_reason(number, why, folder, enrol):
    assert why in ex8("undo", number, "--course", folder, succeeds=False)
