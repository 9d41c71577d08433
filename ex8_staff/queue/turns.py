"""Whose submission is graded next. These locks hold within one server, and the database's hold between servers."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from ex8_staff.model.records import Submission

WAKE_SECONDS = 0.2
RUSH = 3  # students who wait for their marks
MAX_OVERTAKING = 20  # later submissions that may go ahead of one, so that a sandbox need not change its exercise

Outcome = Literal["done", "too slow", "lacks lines"]


class Lane:
    """Students take turns, one submission at a time. Each one's newest goes first, since they are waiting for that."""

    def __init__(self) -> None:
        self._waiting: dict[str, dict[int, Submission]] = {}  # students in the order of their turns, with work by id

    def __len__(self) -> int:
        return len(self._waiting)

    def __contains__(self, name: str) -> bool:
        return name in self._waiting

    def add(self, submission: Submission) -> None:
        self._waiting.setdefault(submission.label.name, {})[submission.id] = submission

    def remove(self, name: str) -> list[Submission]:
        """All of that student's."""
        return list(self._waiting.pop(name, {}).values())

    def take(self, busy: set[str], assignment: str) -> Submission | None:
        """The next of a student who is not busy, or one for that assignment which came just after it."""
        free = (work for name, work in self._waiting.items() if name not in busy)
        next_few = [work[max(work)] for work in islice(free, MAX_OVERTAKING)]
        if not next_few:
            return None
        chosen = next_few[0]
        for submission in next_few:
            if submission.assignment == assignment and 0 <= submission.id - chosen.id <= MAX_OVERTAKING:
                chosen = submission
                break
        for submission in self.remove(chosen.label.name):
            if submission is not chosen:
                self.add(submission)  # at the back
        return chosen


@dataclass(frozen=True)
class Turn:
    """One submission in the hands of one worker."""

    submission: Submission
    is_slow: bool
    is_in_a_rush: bool  # whether several students wait behind it


class Turns:
    """The slow lane has workers of its own. The other workers take from the first of their lanes that has work."""

    def __init__(self) -> None:
        self.closing = threading.Event()
        self.last_done = 0.0
        self._changed = threading.Condition()
        self._sent = Lane()  # a student at the keyboard does not wait behind a class's zip
        self._after_slow = Lane()  # sent by those who have slow work. It may be mended, or may be as slow.
        self._files = Lane()
        self._again = Lane()  # these have a mark already
        self._slow = Lane()
        self._known: set[int] = set()  # the submissions that wait or are being graded
        self._busy: set[str] = set()  # by name
        self._busy_slowly: set[str] = set()

    def offer(self, submissions: Iterable[Submission]) -> None:
        """Queue work that has no result. What is queued already keeps its place."""
        with self._changed:
            for submission in submissions:
                self._queue(submission, self._lane_for(submission))

    def offer_again(self, submissions: Iterable[Submission]) -> None:
        """Queue work whose result is to be replaced."""
        with self._changed:
            for submission in submissions:
                self._queue(submission, self._again)

    def take(self, slow: bool, last_assignment: str = "") -> Turn | None:
        """Wait for the next one in the slow lane, or in the others. None once the server is closing."""
        lanes = [self._slow] if slow else [self._sent, self._after_slow, self._files, self._again]
        busy = self._busy_slowly if slow else self._busy
        with self._changed:
            while not self.closing.is_set():
                for lane in lanes:
                    submission = lane.take(busy, last_assignment)
                    if submission:
                        busy.add(submission.label.name)
                        return Turn(submission, slow, is_in_a_rush=lane is self._sent and len(lane) >= RUSH)
                self._changed.wait(WAKE_SECONDS)
            return None

    def finish(self, turn: Turn, outcome: Outcome) -> None:
        """End the student's turn, and queue the submission again if it needs more."""
        submission = turn.submission
        with self._changed:
            busy = self._busy_slowly if turn.is_slow else self._busy
            busy.discard(submission.label.name)
            if outcome == "too slow":
                self._move_to_the_slow_lane(submission)
            elif outcome == "lacks lines":
                self._again.add(submission)
            else:
                self._known.discard(submission.id)
            self.last_done = time.monotonic()
            self._changed.notify_all()

    def _queue(self, submission: Submission, lane: Lane) -> None:
        if submission.id not in self._known:
            self._known.add(submission.id)
            lane.add(submission)
            self._changed.notify_all()

    def _lane_for(self, submission: Submission) -> Lane:
        name = submission.label.name
        if submission.label.route != "endpoint":
            return self._files
        if name in self._slow or name in self._busy_slowly:
            return self._after_slow
        return self._sent

    def _move_to_the_slow_lane(self, submission: Submission) -> None:
        """What the student sent before it goes too. What they have sent since still gets a quick try."""
        name = submission.label.name
        self._slow.add(submission)
        for other in self._sent.remove(name) + self._after_slow.remove(name):
            lane = self._slow if other.id < submission.id else self._after_slow
            lane.add(other)
