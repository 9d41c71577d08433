"""Whose submission is graded next. These locks hold within one server, and the database's hold between servers."""

import threading
import time

from ex8_staff.model.records import Submission

Line = dict[str, dict[int, Submission]]  # students in the order of their turns, each with their work from old to new


class Turns:
    def __init__(self) -> None:
        self.closing, self.last_done = threading.Event(), 0.0
        self._changed = threading.Condition()
        # A student at the keyboard does not wait behind a class's zip.
        self._sent: Line = {}
        self._files: Line = {}
        self._slow: Line = {}
        self._busy: set[str] = set()

    def offer(self, submissions: list[Submission]) -> None:
        with self._changed:
            for submission in submissions:
                name, is_sent = submission.label.name, submission.label.route == "endpoint"
                line = self._slow if name in self._slow else self._sent if is_sent else self._files
                line.setdefault(name, {})[submission.id] = submission
            self._changed.notify_all()

    def take(self, slow: bool) -> Submission | None:
        with self._changed:
            while not self.closing.is_set():
                for line in [self._slow] if slow else [self._sent, self._files]:
                    if (name := next((name for name in line if name not in self._busy), None)) is not None:
                        self._busy.add(name)
                        newest = (own := line.pop(name)).pop(max(own))  # the one that they are waiting for
                        line |= {name: own} if own else {}
                        return newest
                self._changed.wait(0.2)
            return None

    def finish(self, submission: Submission, too_slow: bool) -> None:
        with self._changed:
            self._busy.discard(name := submission.label.name)
            if too_slow:
                rest = self._sent.pop(name, {}) | self._files.pop(name, {}) | self._slow.pop(name, {})
                self._slow[name] = rest | {submission.id: submission}
            self.last_done = time.monotonic()
            self._changed.notify_all()
