"""Grades what the server has stored, in a process of its own so that acknowledgements never wait for it.

The queue is the submissions that have no result, so nothing is lost when this stops. Students take turns, one
submission at a time. Work that takes over a few seconds starts again in a slow lane, and holds up only other slow work.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import exercise_of
from ex8_staff.grading.pool import cores
from ex8_staff.model.records import Submission
from ex8_staff.queue.due import Grading
from ex8_staff.queue.turns import Turns
from ex8_staff.reports.folder import write_reports
from ex8_staff.running.runner import OutOfTime, Sandbox
from ex8_staff.store import ledger
from ex8_staff.store.course import Course
from ex8_staff.textfiles import hashed

QUICK_SECONDS = 3
LOOK_SECONDS = 0.01
LAST_SECONDS = 20  # for tidying up, once the server has gone
REPORT_SECONDS = 3  # of quiet, before the course folder's files are written again


def work(course: Course, turns: Turns, sandbox: Sandbox, slow: bool) -> None:
    grading = None
    while submission := turns.take(slow):
        too_slow = False
        try:
            with _claimed(course, submission.label.name) as is_ours:
                grading = Grading(course, grading)
                if is_ours and grading.is_due(submission):
                    grading.keep([(submission, grading.result(submission, sandbox, 0 if slow else QUICK_SECONDS))])
        except OutOfTime:
            too_slow = True
        except InterruptedError:
            return
        except Exception as error:  # it stays in the queue
            logging.error("A submission could not be graded just now: %s", error)
            time.sleep(1)
        turns.finish(submission, too_slow)


@contextmanager
def _claimed(course: Course, student: str) -> Iterator[bool]:
    """PostgreSQL lets go of the lock if this server dies."""
    if course.engine.dialect.name != "postgresql":
        yield True
        return
    key = sql.literal(int(hashed(student)[:15], 16), sql.BigInteger)
    with course.engine.begin() as connection:
        yield bool(connection.scalar(sql.select(sql.func.pg_try_advisory_xact_lock(key))))


def look_for_work(course: Course, turns: Turns) -> None:
    newest, next_survey, rule = 0, 0.0, None
    behind: list[Submission] = []
    while not turns.closing.wait(LOOK_SECONDS):
        try:
            started = time.monotonic()
            # Another server's submission may appear out of order, or be dropped by it, so look at all now and then.
            if is_survey := started > next_survey:
                grading = Grading(course)
                rule, before = (grading.fingerprint, grading.again_up_to), rule
                turns.offer(behind := grading.behind() if rule != before or behind else [])
            if found := ledger.read_queue(course, after=0 if is_survey else newest):
                newest = max(newest, found[-1].id)
                turns.offer(found)
            if is_survey:
                newest = newest or ledger.newest_submission(course) or 0
                next_survey = started + max(1, 50 * (time.monotonic() - started))
        except Ex8Error as error:
            logging.error("%s", error)
            time.sleep(1)


def follow_marks(course: Course, turns: Turns) -> None:
    """Once grading pauses, bring the course folder's files and the LMS up to date."""
    book, seen, written = Gradebook(course), None, dict[str, object]()
    while course.folder.exists():
        is_last = turns.closing.wait(1)
        try:
            if is_last or time.monotonic() > turns.last_done + REPORT_SECONDS:
                book = book.now()
                if seen != (now := (book.revision, ledger.counts(course))):
                    write_reports(book, written)
                    seen = now
                if not is_last and course.get("lti"):
                    from ex8_staff.lti.marks import send_marks  # slow to import

                    with _claimed(course, "") as is_ours:
                        if is_ours:
                            send_marks(book)
        except (Ex8Error, OSError) as error:
            logging.error("%s", error)
        if is_last:
            return


def _end_with_the_server(turns: Turns, sandboxes: list[Sandbox]) -> None:
    """The server holds our standard input open, and so closes it however it ends."""
    os.read(0, 1)
    turns.closing.set()
    for sandbox in sandboxes:
        sandbox.abandon()
    time.sleep(LAST_SECONDS)
    os._exit(1)  # something hangs. The sandboxes' processes end with this one.


def _say(text: str) -> None:
    """To the server, if it is still there."""
    with suppress(BrokenPipeError):
        os.write(1, f"{text}\n".encode())


def _run(folder: Path) -> None:
    """Says when it is ready, and ends with the server."""
    with ExitStack() as resources:
        course, turns = resources.enter_context(Course(folder)), Turns()
        is_slow = [False] * cores() + [True] * max(1, cores() // 2)
        sandboxes = [resources.enter_context(Sandbox([folder])) for _ in is_slow]
        threading.Thread(target=_end_with_the_server, args=[turns, sandboxes], daemon=True).start()
        for sandbox in sandboxes:
            sandbox.prove(exercise_of(course.settings()))
        jobs = [partial(look_for_work, course, turns), partial(follow_marks, course, turns)]
        for sandbox, slow in zip(sandboxes, is_slow, strict=True):
            jobs.append(partial(work, course, turns, sandbox, slow))
        threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        _say("ready")
        for thread in threads:
            thread.join()


def main() -> None:
    os.nice(10)  # in a rush, storing comes first, and only the queue grows
    try:
        _run(Path(sys.argv[1]))
    except InterruptedError:  # the server ended while we were starting
        pass
    except Ex8Error as error:
        _say(str(error))
