"""What all of one process's requests share."""

import threading

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import Policy
from ex8_staff.store.course import Course
from ex8_staff.textfiles import hashed


class Site:
    def __init__(self, course: Course) -> None:
        self.course, self._book, self._lock = course, Gradebook(course), threading.Lock()
        self.seed: str = course.get("seed")
        # Browsers share cookies between ports, so each course names its own.
        self.cookie = f"ex8_{hashed('cookie' + self.seed)[:8]}"

    def book(self) -> Gradebook:
        with self._lock:
            self._book = self._book.now()
            return self._book

    @property
    def last_policy(self) -> Policy:
        """As it was last read, for a page that must be shown even when the database fails."""
        return self._book.policy
