"""What a running server has read of a course. Submissions and results are only ever added, so it reads each once."""

import threading
from collections import defaultdict
from dataclasses import dataclass

from ex8_staff.marks.rows import Results, Row
from ex8_staff.model.records import Submission
from ex8_staff.store import ledger
from ex8_staff.store.course import Course


@dataclass
class KeptRow:
    row: Row
    made_from: object


class LedgerCache:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.rows: dict[str, KeptRow] = {}  # by student
        self._forget()

    def catch_up(self, course: Course) -> None:
        """Read what has been added since the last time."""
        sent_count, result_count = ledger.counts(course)
        self._read_on(course)
        # On PostgreSQL a row can appear after one with a higher id, and so be missed.
        if self._sent_count < sent_count or self._result_count < result_count:
            self._forget()
            self._read_on(course)

    def _forget(self) -> None:
        self.sent: dict[str, list[Submission]] = defaultdict(list)  # by sender
        self.outcomes: Results = {}
        self.newest_result = 0
        self._newest_sent = 0
        self._sent_count = 0
        self._result_count = 0

    def _read_on(self, course: Course) -> None:
        for submission in ledger.read_sent(course, after=self._newest_sent):
            self.sent[submission.label.name].append(submission)
            self._newest_sent = max(self._newest_sent, submission.id)
            self._sent_count += 1
        for submission_id, outcomes in ledger.read_results(course, after=self.newest_result).items():
            # A new list, since rows hold the old one.
            self.outcomes[submission_id] = self.outcomes.get(submission_id, []) + outcomes
            self.newest_result = max(self.newest_result, outcomes[-1].id)
            self._result_count += len(outcomes)
