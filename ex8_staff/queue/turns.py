"""Whose submission is graded next. These locks hold within one server, and the database's hold between servers."""

import threading
import time

from ex8_staff.model.records import Submission

WAKE_SECONDS = 0.2
Lane = dict[str, dict[int, Submission]]  # students in the order of their turns, each with their submissions by id


class Turns:
    """Students take turns, one submission at a time, in three lanes."""

    def __init__(self) -> None:
        self.closing = threading.Event()
        self.last_done = 0.0
        self._changed = threading.Condition()
        self._sent: Lane = {}  # this goes first: a student at the keyboard does not wait behind a class's zip
        self._files: Lane = {}
        self._slow: Lane = {}  # has workers of its own
        self._busy: set[str] = set()

    def offer(self, submissions: list[Submission]) -> None:
        """Queue them. One that is queued already keeps its place."""
        with self._changed:
            for submission in submissions:
                waiting = self._lane_for(submission).setdefault(submission.label.name, {})
                waiting[submission.id] = submission
            self._changed.notify_all()

    def take(self, slow: bool) -> Submission | None:
        """Wait for the next one in the slow lane, or in the others. None once the server is closing."""
        lanes = [self._slow] if slow else [self._sent, self._files]
        with self._changed:
            while not self.closing.is_set():
                for lane in lanes:
                    submission = self._take_from(lane)
                    if submission:
                        return submission
                self._changed.wait(WAKE_SECONDS)
            return None

    def finish(self, submission: Submission, too_slow: bool) -> None:
        """End the student's turn. If it was too slow, it and all their other work go to the slow lane."""
        name = submission.label.name
        with self._changed:
            self._busy.discard(name)
            if too_slow:
                waiting = {submission.id: submission}
                for lane in (self._sent, self._files, self._slow):
                    waiting |= lane.pop(name, {})
                self._slow[name] = waiting
            self.last_done = time.monotonic()
            self._changed.notify_all()

    def _lane_for(self, submission: Submission) -> Lane:
        if submission.label.name in self._slow:
            return self._slow
        return self._sent if submission.label.route == "endpoint" else self._files

    def _take_from(self, lane: Lane) -> Submission | None:
        name = next((name for name in lane if name not in self._busy), None)
        if name is None:
            return None
        self._busy.add(name)
        waiting = lane.pop(name)
        newest = waiting.pop(max(waiting))  # the one that they are waiting for
        if waiting:
            lane[name] = waiting  # at the back
        return newest
