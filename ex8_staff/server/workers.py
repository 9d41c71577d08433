"""Grades what the server has stored, in a process of its own so that acknowledgements never wait for it.

The queue is the submissions that have no result, so nothing is lost when this stops. Students take turns, one
submission at a time. Work that takes over a few seconds starts again in a slow lane, and holds up only other slow work.
"""

import hashlib
import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.course import ledger
from ex8_staff.course.gradebook import Gradebook
from ex8_staff.course.policy import exercise_of
from ex8_staff.course.records import Submission
from ex8_staff.course.store import Course
from ex8_staff.grading.pool import cores
from ex8_staff.grading.queue import Grading
from ex8_staff.reports.folder import write_reports
from ex8_staff.sandbox.runner import OutOfTime, Sandbox

QUICK_SECONDS = 3
LOOK_SECONDS = 0.025
REPORT_SECONDS = 3  # of quiet, before the course folder's files are written again


class Turns:
    """Who is next. Its own locks hold within one server; the database's hold between servers."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[str, list[Submission]] = {}  # in the order of their turns
        self._busy: set[str] = set()
        self._slow: set[str] = set()
        self.closing = threading.Event()
        self.last_done = 0.0

    def offer(self, queue: list[Submission]) -> None:
        with self._changed:
            waiting: dict[str, list[Submission]] = {}
            for submission in queue:
                waiting.setdefault(submission.label.name, []).append(submission)
            self._waiting = {name: waiting[name] for name in self._waiting if name in waiting} | waiting
            # A student at the keyboard does not wait behind a class's zip.
            self._waiting = dict(sorted(self._waiting.items(), key=lambda own: own[1][-1].label.route != "endpoint"))
            self._slow &= waiting.keys()
            self._changed.notify_all()

    def take(self, slow: bool) -> Submission | None:
        with self._changed:
            while not self.closing.is_set():
                ready = (
                    n for n, own in self._waiting.items() if own and n not in self._busy and (n in self._slow) == slow
                )
                if (name := next(ready, None)) is not None:
                    self._busy.add(name)
                    return self._waiting[name].pop()  # the newest, which is the one that they are waiting for
                self._changed.wait(0.2)
            return None

    def finish(self, submission: Submission, too_slow: bool) -> None:
        with self._changed:
            name = submission.label.name
            self._busy.discard(name)
            self._waiting[name] = self._waiting.pop(name, []) + [submission] * too_slow
            self._slow |= {name} if too_slow else set()
            self.last_done = time.monotonic()
            self._changed.notify_all()


def work(course: Course, turns: Turns, sandbox: Sandbox, slow: bool) -> None:
    while submission := turns.take(slow):
        too_slow = False
        try:
            with _claimed(course, submission.label.name) as is_ours:
                if is_ours and (grading := Grading(course)).is_due(submission):
                    grading.keep(submission, grading.result(submission, sandbox, 0 if slow else QUICK_SECONDS))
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
    key = sql.literal(int.from_bytes(hashlib.sha256(student.encode()).digest()[:8], "big", signed=True), sql.BigInteger)
    with course.engine.begin() as connection:
        yield bool(connection.scalar(sql.select(sql.func.pg_try_advisory_xact_lock(key))))


def look_for_work(course: Course, turns: Turns) -> None:
    newest, looked, rule = None, 0.0, None
    behind: list[Submission] = []
    while not turns.closing.is_set():
        try:
            # Another server's submission may appear out of order, or be dropped by it, so look now and then anyway.
            if (now := ledger.newest_submission(course)) != newest or time.monotonic() > looked + 1:
                if time.monotonic() > looked + 1:
                    grading, looked = Grading(course), time.monotonic()
                    rule, before = (grading.fingerprint, grading.again_up_to), rule
                    behind = grading.behind() if rule != before or behind else []
                newest = now
                turns.offer(behind + ledger.read_queue(course))
        except Ex8Error as error:
            logging.error("%s", error)
            time.sleep(1)
        time.sleep(LOOK_SECONDS)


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
                    from ex8_staff.lti.services import send_marks  # slow to import

                    with _claimed(course, "") as is_ours:
                        if is_ours:
                            send_marks(book)
        except (Ex8Error, OSError) as error:
            logging.error("%s", error)
        if is_last:
            return


def _run(folder: Path) -> None:
    """Says when it is ready, and ends with its standard input, and so with the server."""
    with ExitStack() as resources:
        course, turns = resources.enter_context(Course(folder)), Turns()
        lanes = [(Sandbox([folder]), slow) for slow in [False] * cores() + [True] * max(1, cores() // 2)]
        for sandbox, _ in lanes:
            resources.callback(sandbox.close)
        for sandbox, _ in lanes:
            sandbox.prove(exercise_of(course.settings()))
        threads = [threading.Thread(target=work, args=[course, turns, sandbox, slow]) for sandbox, slow in lanes]
        others = [threading.Thread(target=job, args=[course, turns]) for job in (look_for_work, follow_marks)]
        for thread in threads + others:
            thread.start()
        print("ready", flush=True)
        sys.stdin.read()
        turns.closing.set()
        for (sandbox, _), thread in zip(lanes, threads, strict=True):
            sandbox.abandon()
            thread.join()
        others[-1].join()


def main() -> None:
    try:
        _run(Path(sys.argv[1]))
    except Ex8Error as error:
        print(error)
