"""Whatever the order of submissions, regrades, rosters, deadlines and restarts, the marks are the same."""

import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from ex8_staff.actions.enrolling import enrol
from ex8_staff.actions.exercises import add_placeholder
from ex8_staff.actions.performing import Author, perform
from ex8_staff.actions.settings import set_deadline
from ex8_staff.actions.taking_in import Upload
from ex8_staff.formats.rosters import RosterFile
from ex8_staff.gradebook.term import Term
from ex8_staff.model.records import Label, Student
from ex8_staff.model.work import Cell, Work
from ex8_staff.queue.due import Grading
from ex8_staff.store.course import Course
from ex8_staff.store.results import Graded, read_due, read_ungraded
from ex8_staff.store.submissions import Filed, Sent, add_sent
from tests.courses import only_assignment
from tests.support import COFI, EIGHTY, NEEDS_A_PACKAGE, POINTS, SOLVED

# Each with the parts that it passes, and those that it may.
WORKS = [(EIGHTY, {1, 2, 3, 4}, set()), (SOLVED[:2], {1}, set()), ([SOLVED[0], COFI], {3, 4, 5, 6}, set())]
WORKS += [(NEEDS_A_PACKAGE, {2, 3, 4, 5, 6}, {1})]
DAYS_LATE = {"2020-03-14T12:00:00+00:00": 0, "2020-03-16T00:30:00": 1, "2020-03-18T12:00:00-05:00": 3}
STAFF = Author("instructor")
STUDENTS = ("student-01", "student-02")


@pytest.mark.usefixtures("sandbox")
def test_the_marks_depend_on_what_happened_and_not_on_its_order(sandbox):
    class Happenings(RuleBasedStateMachine):
        """The expected marks are worked out here from sets, which have no order."""

        def __init__(self):
            super().__init__()
            self.folder = tempfile.TemporaryDirectory()
            self.course = Course(Path(self.folder.name), create=True)
            self.term = Term(self.course)
            add_placeholder(self.term)
            self.handed_in, self.policy, self.has_roster = set(), None, False

        def teardown(self):
            self.course.engine.dispose()
            self.folder.cleanup()

        @rule(
            student=st.sampled_from(STUDENTS),
            work=st.sampled_from(range(len(WORKS))),
            time=st.sampled_from([*DAYS_LATE, None]),
        )
        def submit(self, student, work, time):
            code = Work({"ex8.ipynb": [Cell(f"cell {n}", source) for n, source in enumerate(WORKS[work][0])]})
            if time:
                book = self.term.first_book()
                upload = Upload(book.assignment, book.policy.folder, "a zip", "", STAFF)
                upload.store_files([Filed(Label(student, "blackboard", student, "", time), code)])
            elif self.has_roster:  # at the endpoint, years late
                assert add_sent(self.course, [Sent("ex8", student, f"ticket {work}", code, 1.8e9)]) == [True]
            self.handed_in |= {(student, work, DAYS_LATE.get(time, 1000))} if time or self.has_roster else set()

        @precondition(lambda self: self.handed_in)
        @rule(data=st.data())
        def grade_or_regrade_one(self, data):
            self.grade(data.draw(st.sampled_from(read_due(only_assignment(self.course), "any other"))))

        @rule()
        def grade_the_queue_backwards(self):
            for submission in reversed(read_ungraded(self.course)):
                self.grade(submission)

        def grade(self, submission):
            grading = Grading(only_assignment(self.course))
            grading.keep([Graded(submission, grading.result(submission, sandbox))])

        @rule()
        def restart(self):
            self.course.engine.dispose()
            self.course = Course(Path(self.folder.name))
            self.term = Term(self.course)

        @rule()
        def enrol(self):
            roster = RosterFile([Student(name, enrolled=True) for name in STUDENTS])
            perform(self.term, enrol(self.term, roster, "a roster"), STAFF)
            self.has_roster = True

        @rule(per_day=st.sampled_from([None, 10, 40]), grace=st.sampled_from([0, 1]))
        def set_a_deadline(self, per_day, grace):
            perform(self.term, set_deadline(self.term.first_book(), "2020-03-15", "UTC", per_day, grace), STAFF)
            self.policy = per_day, grace

        @invariant()
        def a_settled_mark_is_the_expected_one(self):
            waiting = {submission.label.name for submission in read_ungraded(self.course)}
            book = self.term.first_book()
            for row in book.everyone()[0]:
                own = frozenset((work, days) for student, work, days in self.handed_in if student == row.student.id)
                assert book.row(row.student.id).mark == row.mark
                if row.mark.status == "graded" or row.student.id not in waiting:
                    assert (row.mark.total, row.mark.status) == expected(own, self.policy)

    run_state_machine_as_test(Happenings, settings=settings(max_examples=30, stateful_step_count=18))


@cache
def expected(own, policy):
    def share(days):
        per_day, grace = policy or (0, 0)
        return 1 if days <= grace else 0 if per_day is None else max(0, 1 - per_day * (days - grace) / 100)

    def best(part, which):
        return max((POINTS[part] * share(days) for work, days in own if part in WORKS[work][which]), default=0)

    if not own:
        return None, "missing"
    is_open = any(best(part, 2) > best(part, 1) for part in POINTS)
    return round(sum(best(part, 1) for part in POINTS), 4), "review" if is_open else "graded"
