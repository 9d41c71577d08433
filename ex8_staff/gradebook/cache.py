"""What a process has read of an assignment. Submissions and results are only ever added, so it reads each once."""

import threading
from collections import defaultdict
from dataclasses import dataclass

from ex8_staff.marks.rows import Results, Row
from ex8_staff.model.records import Submission
from ex8_staff.store.assignments import Assignment
from ex8_staff.store.results import count_results, read_results
from ex8_staff.store.submissions import count_sent, read_sent


@dataclass
class KeptRow:
    """A row, and what it was made from, to tell whether it still holds."""

    row: Row
    made_from: object


class LedgerCache:
    """Students' own submissions and all results, for one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self.lock = threading.RLock()
        self._forget()

    @property
    def counts(self) -> tuple[int, int]:
        """Of the submissions and the results that it holds. They grow whenever it learns something."""
        return self._sent_count, self._result_count

    def catch_up(self) -> None:
        """Read what has been added since the last time."""
        sent_count = count_sent(self._assignment)
        result_count = count_results(self._assignment)
        if (sent_count, result_count) == self.counts:
            return
        self._read_on()
        # On PostgreSQL a row can appear after one with a higher id, and so be missed.
        if self._sent_count < sent_count or self._result_count < result_count:
            self._forget()
            self._read_on()

    def _forget(self) -> None:
        self.sent: dict[str, list[Submission]] = defaultdict(list)  # by sender
        self.results: Results = {}
        self._newest_result = 0
        self._newest_sent = 0
        self._sent_count = 0
        self._result_count = 0

    def _read_on(self) -> None:
        for submission in read_sent(self._assignment, after=self._newest_sent):
            self.sent[submission.label.name].append(submission)
            self._newest_sent = max(self._newest_sent, submission.id)
            self._sent_count += 1
        for submission_id, results in read_results(self._assignment, after=self._newest_result).items():
            # A new list, since rows hold the old one.
            self.results[submission_id] = self.results.get(submission_id, []) + results
            self._newest_result = max(self._newest_result, results[-1].id)
            self._result_count += len(results)
