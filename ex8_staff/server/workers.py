"""The process that grades what the server has stored. It is apart, so that acknowledgements never wait for it."""

import gc
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.actions.undoing import count_graded_uploads
from ex8_staff.gradebook.policy import exercise_of
from ex8_staff.gradebook.term import Term
from ex8_staff.grading.pool import cores
from ex8_staff.queue.turns import Turns
from ex8_staff.queue.working import Lookout, Worker, claimed
from ex8_staff.reports.stamps import Pages, pages_on_disk, stamp_of, write_and_stamp
from ex8_staff.running.runner import Sandbox
from ex8_staff.sandbox.priority import pass_on_priority
from ex8_staff.store.assignments import Assignment, assignments_of
from ex8_staff.store.course import Course

LAST_SECONDS = 20  # for tidying up, once the server has gone
REPORT_SECONDS = 3  # of quiet, before the course folder's files are written again
SENDING_SHARE = 1 / 50  # of a core, for finding and sending the marks that the LMS lacks
LONGEST_SENDING_PAUSE = 5  # seconds
SENDING_LOCK = ""  # no submission has this name


class _MarkFollower:
    """Once grading pauses, brings the course folder's files and the LMS up to date."""

    def __init__(self, course: Course, turns: Turns) -> None:
        self._term = Term(course)
        self._turns = turns
        self._reported: dict[str, object] = {}  # by assignment: its state when its files were last written
        self._pages: dict[Path, Pages] = {}  # by folder
        self._next_sending = 0.0

    def run(self) -> None:
        course = self._term.course
        is_last = False
        while course.folder.exists() and not is_last:
            is_last = self._turns.closing.wait(1)
            is_quiet = time.monotonic() > self._turns.last_done + REPORT_SECONDS
            try:
                if is_last or is_quiet:
                    for assignment in assignments_of(course):
                        self._report(assignment)
                if is_quiet and not is_last and course.get("lti"):
                    self._send_marks()
            except (Ex8Error, OSError) as error:
                logging.error("%s", error)

    def _report(self, assignment: Assignment) -> None:
        folder = assignment.folder
        book = self._term.book(assignment.name)
        state = (folder, stamp_of(book))
        if self._reported.get(assignment.name) != state:
            count_graded_uploads(self._term, assignment.name)
            if folder not in self._pages:
                self._pages[folder] = pages_on_disk(book)
            write_and_stamp(book, self._pages[folder])
            self._reported[assignment.name] = state

    def _send_marks(self) -> None:
        from ex8_staff.actions.connecting import keep_in_step  # slow to import

        if time.monotonic() < self._next_sending:
            return
        started = time.thread_time()
        with claimed(self._term.course, SENDING_LOCK) as is_ours:
            if is_ours:
                keep_in_step(self._term)
        pause = (time.thread_time() - started) / SENDING_SHARE
        self._next_sending = time.monotonic() + min(pause, LONGEST_SENDING_PAUSE)


def _end_with_the_server(turns: Turns, sandboxes: list[Sandbox]) -> None:
    """The server holds our standard input open, and so closes it however it ends."""
    os.read(0, 1)
    turns.closing.set()
    for sandbox in sandboxes:
        sandbox.abandon()
    time.sleep(LAST_SECONDS)
    os._exit(1)  # something hangs. The sandboxes' processes end with this one.


def _give_way() -> None:
    """Endless loops then get about a quarter of a core that others want too. On Linux this is for one thread."""
    os.nice(5)


def _run_giving_way(worker: Worker) -> None:
    _give_way()
    worker.run()


def _say(text: str) -> None:
    """To the server, if it is still there."""
    with suppress(BrokenPipeError):
        os.write(1, f"{text}\n".encode())


def _run(folder: Path) -> None:
    """Says when it is ready, and ends with the server."""
    with ExitStack() as resources:
        course = resources.enter_context(Course(folder))
        turns = Turns()
        quick = [resources.enter_context(Sandbox([folder])) for _ in range(cores())]
        slow_count = max(1, cores() // 2)
        with ThreadPoolExecutor(1, initializer=_give_way) as starter:  # a process inherits its starter's priority
            slow = [resources.enter_context(starter.submit(Sandbox, [folder]).result()) for _ in range(slow_count)]
        threading.Thread(target=_end_with_the_server, args=[turns, quick + slow], daemon=True).start()
        first_exercise = exercise_of(course, assignments_of(course)[0].settings())
        jobs: list[Callable[[], None]] = [Lookout(course, turns).run, _MarkFollower(course, turns).run]
        for sandbox in quick + slow:
            sandbox.prove(first_exercise)
        for sandbox in quick:
            jobs.append(Worker(course, turns, sandbox, is_slow=False).run)
        for sandbox in slow:
            jobs.append(partial(_run_giving_way, Worker(course, turns, sandbox, is_slow=True)))
        threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        _say("ready")
        for thread in threads:
            thread.join()


def main() -> None:
    os.nice(10)  # in a rush, storing comes first, and only the queue grows
    pass_on_priority(os.getpid())
    gc.set_threshold(20_000)  # with the default of 700, each submission would set off several collections
    try:
        _run(Path(sys.argv[1]))
    except InterruptedError:  # the server ended while we were starting
        pass
    except Ex8Error as error:
        _say(str(error))
