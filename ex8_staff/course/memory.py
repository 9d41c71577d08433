"""What a running server has read of a course. Submissions and results are only ever added, so it reads each once."""

import threading
from collections import defaultdict
from typing import Any

from ex8_staff.course import ledger
from ex8_staff.course.records import Outcome, Submission
from ex8_staff.course.store import Course


class Memory:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.rows: dict[str, tuple[object, Any]] = {}  # each student's, after all that it was derived from
        self._forget()

    def catch_up(self, course: Course) -> None:
        due = ledger.counts(course)
        self._read_on(course)
        if self._counts[0] < due[0] or self._counts[1] < due[1]:  # PostgreSQL let a later row overtake an earlier one
            self._forget()
            self._read_on(course)

    def _forget(self) -> None:
        self.sent: dict[str, list[Submission]] = defaultdict(list)  # by sender
        self.outcomes: dict[int, list[Outcome]] = {}  # by submission
        self.newest_result = self._newest_sent = 0
        self._counts = [0, 0]

    def _read_on(self, course: Course) -> None:
        for submission in ledger.read_sent(course, after=self._newest_sent):
            self.sent[submission.label.name].append(submission)
            self._newest_sent, self._counts[0] = max(self._newest_sent, submission.id), self._counts[0] + 1
        for number, outcomes in ledger.read_outcomes(course, after=self.newest_result).items():
            self.outcomes[number] = self.outcomes.get(number, []) + outcomes  # a new list, since rows hold the old one
            self.newest_result, self._counts[1] = (
                max(self.newest_result, outcomes[-1].id),
                self._counts[1] + len(outcomes),
            )
