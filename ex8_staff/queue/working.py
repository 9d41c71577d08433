"""A server's threads that find due work and grade it.

The queue is the submissions that have no result, so nothing is lost when these stop. Work that proves slow starts again
in a slow lane, and holds up only other slow work.
In a rush marks come first, and wrong work is graded once more for its lines.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8.lines.verdicts import wanting_lines
from ex8_staff.gradebook.policy import TakenOut
from ex8_staff.model.records import Submission
from ex8_staff.queue.due import Grading
from ex8_staff.queue.turns import Outcome, Turn, Turns
from ex8_staff.running.runner import OutOfTime, Sandbox
from ex8_staff.store.assignments import Assignment, assignments_of
from ex8_staff.store.course import Course
from ex8_staff.store.results import Graded, read_ungraded
from ex8_staff.store.submissions import newest_submission
from ex8_staff.textfiles import hashed

QUICK_SECONDS = 10  # by the clock. A loop is found out much sooner, by its CPU time.
LOOK_SECONDS = 0.025
PAUSE_SECONDS = 1  # after an error, and at least between two surveys
SURVEY_SHARE = 1 / 50  # of the time, at most


class Worker:
    """Grades with one sandbox, from the slow lane or from all the others."""

    def __init__(self, course: Course, turns: Turns, sandbox: Sandbox, is_slow: bool) -> None:
        self._course = course
        self._turns = turns
        self._sandbox = sandbox
        self._is_slow = is_slow
        self._gradings: dict[str, Grading] = {}  # by assignment

    def run(self) -> None:
        """Until the server closes."""
        last_assignment = ""
        while turn := self._turns.take(self._is_slow, last_assignment):
            last_assignment = turn.submission.assignment
            outcome: Outcome = "done"
            try:
                outcome = self._grade(turn)
            except OutOfTime:
                outcome = "too slow"
            except TakenOut:  # a survey finds the work again if its assignment comes back
                pass
            except InterruptedError:
                return
            except Exception as error:  # a survey finds it again
                logging.error("A submission could not be graded just now: %s", error)
                time.sleep(PAUSE_SECONDS)
            self._turns.finish(turn, outcome)

    def _grade(self, turn: Turn) -> Outcome:
        submission = turn.submission
        with claimed(self._course, f"submission {submission.id}") as is_ours:
            grading = self._grading_for(submission.assignment)
            if not is_ours or not grading.is_due(submission):
                return "done"
            hurry = 0 if self._is_slow else QUICK_SECONDS
            result = grading.result(submission, self._sandbox, hurry, lines_can_wait=turn.is_in_a_rush)
            lacks_lines = turn.is_in_a_rush and bool(wanting_lines(result.verdicts))
            grading.keep([Graded(submission, result)], lacks_lines)
        return "lacks lines" if lacks_lines else "done"

    def _grading_for(self, name: str) -> Grading:
        kept = self._gradings.get(name)
        self._gradings[name] = kept.now() if kept else Grading(Assignment(self._course, name))
        return self._gradings[name]


@contextmanager
def claimed(course: Course, name: str) -> Iterator[bool]:
    """Whether no other server holds that name. PostgreSQL lets go of the lock if this server dies."""
    if not course.is_on_postgres:
        yield True
        return
    key = sql.literal(int(hashed(name)[:15], 16), sql.BigInteger)
    with course.engine.begin() as connection:
        yield bool(connection.scalar(sql.select(sql.func.pg_try_advisory_xact_lock(key))))


class Lookout:
    """Offers the workers what is due. It looks for new submissions all the time, and surveys everything now and then.

    A survey finds what another server stored out of order or dropped, and what is to be graded again.
    """

    def __init__(self, course: Course, turns: Turns) -> None:
        self._course = course
        self._turns = turns
        self._newest = 0
        self._next_survey = 0.0
        self._up_to_date: dict[str, object] = {}  # by assignment: its state when nothing was behind

    def run(self) -> None:
        """Until the server closes."""
        while not self._turns.closing.wait(LOOK_SECONDS):
            try:
                if time.monotonic() > self._next_survey:
                    self._survey()
                else:
                    self._offer(read_ungraded(self._course, after=self._newest))
            except Ex8Error as error:
                logging.error("%s", error)
                time.sleep(PAUSE_SECONDS)

    def _survey(self) -> None:
        started = time.monotonic()
        newest = newest_submission(self._course)
        assignments = assignments_of(self._course)
        names = {assignment.name for assignment in assignments}
        self._offer([submission for submission in read_ungraded(self._course) if submission.assignment in names])
        self._newest = max(self._newest, newest)
        self._next_survey = started + PAUSE_SECONDS
        for assignment in assignments:
            self._offer_what_is_behind(assignment)
        self._next_survey = started + max(PAUSE_SECONDS, (time.monotonic() - started) / SURVEY_SHARE)

    def _offer_what_is_behind(self, assignment: Assignment) -> None:
        grading = Grading(assignment)
        # An undo can bring back work with an old result.
        state = (grading.revision, grading.fingerprint, grading.again_up_to)
        if self._up_to_date.get(assignment.name) == state:
            return
        behind = grading.behind()
        self._turns.offer_again(behind)
        if behind:
            self._up_to_date.pop(assignment.name, None)
        else:
            self._up_to_date[assignment.name] = state

    def _offer(self, found: list[Submission]) -> None:
        if found:
            self._newest = max(self._newest, found[-1].id)
            self._turns.offer(found)
