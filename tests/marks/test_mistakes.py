"""What the points for a mistake come to, on results that are written straight into a course."""

import secrets
import time
from dataclasses import replace

import pytest

from ex8.judging.verdict import Finding, Verdict
from ex8_staff.actions.performing import Author, perform
from ex8_staff.gradebook.mistakes import class_mistakes, count_ungrouped, unmatched_points
from ex8_staff.gradebook.term import Term
from ex8_staff.marks import rule
from ex8_staff.marks.hand_ins import Credit, HandIn
from ex8_staff.model.actions import Change
from ex8_staff.model.lateness import Timing
from ex8_staff.model.records import Label, Result, ResultSummary, Submission, WrongPart
from ex8_staff.model.work import Cell, Work
from ex8_staff.store import results, submissions
from ex8_staff.store.course import Course
from tests.released import restore
from tests.sent import send
from tests.support import POINTS, ex8, table
from tests.visitors import enrolled

ONE, TWO = "student-01", "student-02"
# Each mistake's fingerprints, by part.
MISTAKES = {"cost": {3: "a", 5: "b"}, "slope": {4: "c", 6: "d"}, "both": {3: "a", 4: "c", 5: "b", 6: "d"}}
MISTAKES |= {"other": {3: "a", 5: "e"}, "redrawn": {3: "f", 5: "g"}}
LONG_AGO = 1e9


def result_with(mistake, share=0):
    wrong = {part: WrongPart(mistake, fingerprint, share) for part, fingerprint in MISTAKES[mistake].items()}
    verdicts = [Verdict(part, "passed", worth) for part, worth in POINTS.items() if part not in wrong]
    verdicts += [Verdict(part, "wrong", POINTS[part], [Finding("slip", "`J` is off.")]) for part in wrong]
    return Result(verdicts, wrong_parts=wrong)


class Marking:
    def __init__(self, course):
        self.course = course

    @property
    def book(self):
        return Term(self.course).book("ex8")

    def send(self, student, mistake, at=None, share=0):
        ticket = secrets.token_hex(16)
        work = Work({"ex8.ipynb": [Cell("cell 1", f"ticket = '{ticket}'")]})
        submissions.add_sent(self.course, [submissions.Sent("ex8", student, ticket, work, at or time.time())])
        [submission] = results.read_ungraded(self.course)
        self.grade(submission, mistake, share)
        return submission

    def grade(self, submission, mistake, share=0):
        results.add_results(self.course, [results.Graded(submission, result_with(mistake, share))], "test")

    def run(self, *arguments, succeeds=True):
        return ex8(*arguments, "--course", self.course.folder, succeeds=succeeds)

    def give(self, mistake, *marks):
        return self.run("override", "--mistake", mistake, *marks, "--reason", "Nearly.")

    def set(self, **settings):
        perform(Term(self.course), Change("settings", "Set.", "ex8", settings=settings), Author("teacher"))

    def mark(self, student, **options):
        mark = self.book.row(student, **options).mark
        return mark.total, mark.status


@pytest.fixture
def marking(folder):
    enrolled(folder, 2)
    with Course(folder) as course:
        marking = Marking(course)
        marking.send(ONE, "cost", at=LONG_AGO)
        marking.give("cost", "3=10", "5=5")
        yield marking


def test_everyone_with_it_gets_the_points_and_the_comment_now_and_later(marking):
    row = table(marking.course.folder / "grades.csv")[ONE]
    assert (row["part3"], row["total"], row["status"]) == ("10", "85", "graded")
    assert row["note"] == "Parts 3 and 5: this mistake earns 15 of 30. Nearly."
    marking.send(TWO, "cost")
    assert marking.mark(TWO) == (85, "graded")


def test_the_points_can_be_changed_withdrawn_and_undone(marking):
    assert "That was so already" in marking.give("cost", "3=10")
    marking.give("cost", "3=12", "5=auto")
    assert marking.mark(ONE) == (82, "graded")
    marking.run("undo")
    assert marking.mark(ONE) == (85, "graded")


def test_the_best_counts_and_a_right_answer_wins_with_no_review(marking):
    marking.send(ONE, "other")
    assert marking.mark(ONE) == (85, "graded")
    send(marking.course, ONE)
    assert marking.mark(ONE) == (100, "graded")
    assert not class_mistakes(marking.book, marking.book.rows())
    assert not unmatched_points(marking.book)


def test_lateness_applies(marking):
    marking.run("deadline", time.strftime("%F %H:%M", time.gmtime(LONG_AGO - 3600)), "--zone=UTC", "--late-per-day=10")
    assert marking.mark(ONE) == (76.5, "graded")


def test_the_points_keep_their_share_when_a_parts_points_change(marking):
    marking.set(points={"3": 40, "4": 30})
    assert marking.mark(ONE) == (50, "graded")


def test_an_override_comes_first(marking):
    marking.run("override", ONE, "3=2", "--reason", "Copied")
    marking.give("cost", "3=20")
    assert marking.mark(ONE) == (77, "graded")


def test_they_are_held_back_like_any_mark_that_a_person_gave(marking):
    marking.set(holds_marks=True)
    assert marking.mark(ONE, for_student=True) == (70, "review")
    assert any(decision.is_a_mark for decision in marking.book.row(ONE).decisions)


def test_a_member_who_is_taken_out_stays_out_until_put_back(marking):
    marking.run("override", "--mistake", "cost", "--take-out", ONE)
    marking.send(ONE, "cost")
    assert marking.mark(ONE) == (70, "graded")
    marking.run("override", "--mistake", "cost", "--put-back", ONE)
    assert marking.mark(ONE) == (85, "graded")


def move_the_work_that_was_taken_out(marking):
    marking.run("override", "--mistake", "cost", "--take-out", ONE)
    marking.run("move", marking.book.row(ONE).hand_ins[0].submission.id, TWO)


def test_work_that_was_taken_out_stays_out_when_it_is_moved_until_its_new_owner_is_put_back(marking):
    move_the_work_that_was_taken_out(marking)
    assert marking.mark(TWO) == (70, "graded")
    [mistake] = class_mistakes(marking.book, marking.book.rows())
    assert [member.is_taken_out for member in mistake.members] == [True]
    assert "1 mark changed" in marking.run("override", "--mistake", "cost", "--put-back", TWO)
    assert marking.mark(TWO) == (85, "graded")


def test_work_that_was_taken_out_costs_its_new_owner_nothing_of_their_own(marking):
    marking.send(TWO, "cost", at=LONG_AGO - 1)
    move_the_work_that_was_taken_out(marking)
    assert marking.mark(TWO) == (85, "graded")
    [mistake] = class_mistakes(marking.book, marking.book.rows())
    assert [member.is_taken_out for member in mistake.members] == [False]
    marking.run("override", "--mistake", "cost", "--take-out", TWO)
    assert marking.mark(TWO) == (70, "graded")


def test_whoever_was_taken_out_for_work_that_has_left_is_asked_about(marking):
    move_the_work_that_was_taken_out(marking)
    marking.send(ONE, "cost")
    assert marking.mark(ONE) == (70, "review")
    marking.run("override", "--mistake", "cost", "--put-back", ONE)
    assert (marking.mark(ONE), marking.mark(TWO)) == ((85, "graded"), (70, "graded"))


def test_one_member_of_a_group_can_be_taken_out_alone(marking):
    marking.run("move", marking.book.row(ONE).hand_ins[0].submission.id, ONE, TWO)
    marking.run("override", "--mistake", "cost", "--take-out", ONE)
    assert (marking.mark(ONE), marking.mark(TWO)) == ((70, "graded"), (85, "graded"))


def test_work_with_two_slips_gets_the_points_of_each_unless_the_pair_has_its_own(marking):
    marking.send(TWO, "both")
    assert marking.mark(TWO) == (45, "graded")
    marking.send(ONE, "slope")
    marking.give("slope", "4=20")
    assert marking.mark(TWO) == (65, "graded")
    marking.give("both", "3=0")
    assert marking.mark(TWO) == (55, "graded")
    assert marking.book.row(ONE).mark.points[3] == 20


def test_work_that_shares_only_some_of_a_mistakes_parts_gets_nothing(marking):
    marking.send(TWO, "other")
    assert marking.mark(TWO) == (70, "graded")


def test_staffs_points_come_before_the_definitions_share(marking):
    marking.send(TWO, "slope", share=0.5)
    assert marking.mark(TWO) == (80, "graded")
    marking.give("slope", "4=0")
    assert marking.mark(TWO) == (65, "graded")


def test_points_that_lapse_when_the_cases_change_are_asked_about(marking):
    marking.grade(marking.book.row(ONE).hand_ins[0].submission, "redrawn")
    assert marking.mark(ONE) == (70, "review")
    assert list(unmatched_points(marking.book)) == ["cost"]
    marking.give("redrawn", "3=8", "5=5")
    assert marking.mark(ONE) == (83, "graded")
    marking.give("cost", "3=auto", "5=auto")
    assert not unmatched_points(marking.book)
    assert "That was so already" in marking.give("cost", "3=auto", "5=auto")


def test_a_result_with_no_ids_is_counted_as_not_grouped(marking):
    send(marking.course, TWO, passes=[1])
    assert count_ungrouped(marking.book.rows()) == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nothing", "3=1", "--reason", "x"], "No submission has"),
        (["cost", "4=1", "--reason", "x"], "sinks parts 3 and 5"),
        (["cost", "3=21", "--reason", "x"], "from 0 to 20"),
        (["cost", "3=1"], "Give a reason"),
        (["cost"], "give its points"),
        (["cost", "--take-out", TWO], "does not have"),
    ],
)
def test_nonsense_is_refused(marking, arguments, said):
    assert said in marking.run("override", "--mistake", *arguments, succeeds=False)
    assert marking.mark(ONE) == (85, "graded")


def test_an_unknown_time_is_asked_about_only_if_the_mistake_has_points():
    late = Submission(1, Label(ONE, "canvas", handed_in="LATE"))
    result = ResultSummary(1, {3: "wrong"}, wrong_parts={3: WrongPart("cost", "a")})
    hand_in = HandIn(late, [result], Timing(0, 1))
    assert rule.mark([hand_in], [], {3: 20}, []).status == "graded"
    assert rule.mark([replace(hand_in, credits={3: Credit(share=0.5)})], [], {3: 20}, []).status == "review"


def test_a_released_courses_wrong_work_gets_its_ids_when_it_is_graded_again(folder, sandbox, monkeypatch):
    monkeypatch.chdir(folder.parent)
    restore("0002-canvas", folder)
    with Course(folder) as course:
        marking = Marking(course)
        assert count_ungrouped(marking.book.rows()) and not class_mistakes(marking.book, marking.book.rows())
        marking.run("grade")
        assert class_mistakes(marking.book, marking.book.rows()) and not count_ungrouped(marking.book.rows())
