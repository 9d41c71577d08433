"""A server's threads that find due work and grade it.

The queue is the submissions that have no result, so nothing is lost when these stop. Work that takes over a few seconds
starts again in a slow lane, and holds up only other slow work.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.gradebook.policy import TakenOut
from ex8_staff.model.records import Submission
from ex8_staff.queue.due import Grading
from ex8_staff.queue.turns import Turns
from ex8_staff.running.runner import OutOfTime, Sandbox
from ex8_staff.store.assignments import Assignment, assignments_of
from ex8_staff.store.course import Course
from ex8_staff.store.results import Graded, read_ungraded
from ex8_staff.store.submissions import newest_submission
from ex8_staff.textfiles import hashed

QUICK_SECONDS = 3
LOOK_SECONDS = 0.01
PAUSE_SECONDS = 1  # after an error, and at least between two surveys
SURVEY_SHARE = 1 / 50  # of the time, at most


def grade_in_turn(course: Course, turns: Turns, sandbox: Sandbox, slow: bool) -> None:
    """Grade from one lane until the server closes."""
    gradings: dict[str, Grading] = {}  # by assignment
    hurry = 0 if slow else QUICK_SECONDS
    while submission := turns.take(slow):
        too_slow = False
        try:
            with claimed(course, submission.label.name) as is_ours:
                grading = Grading(Assignment(course, submission.assignment), gradings.get(submission.assignment))
                gradings[submission.assignment] = grading
                if is_ours and grading.is_due(submission):
                    grading.keep([Graded(submission, grading.result(submission, sandbox, hurry))])
        except OutOfTime:
            too_slow = True
        except TakenOut:  # a survey finds the work again if its assignment comes back
            pass
        except InterruptedError:
            return
        except Exception as error:  # it stays in the queue
            logging.error("A submission could not be graded just now: %s", error)
            time.sleep(PAUSE_SECONDS)
        turns.finish(submission, too_slow)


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
        revision = assignment.revision()  # an undo can bring back work with an old result
        grading = Grading(assignment)
        state = (revision, grading.fingerprint, grading.again_up_to)
        if self._up_to_date.get(assignment.name) == state:
            return
        behind = grading.behind()
        self._turns.offer(behind)
        if behind:
            self._up_to_date.pop(assignment.name, None)
        else:
            self._up_to_date[assignment.name] = state

    def _offer(self, found: list[Submission]) -> None:
        if found:
            self._newest = max(self._newest, found[-1].id)
            self._turns.offer(found)
