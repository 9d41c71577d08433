"""The gradebooks of all a course's assignments."""

import threading

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import TakenOut
from ex8_staff.model.actions import WHOLE_COURSE
from ex8_staff.store.assignments import Assignment, assignments_of
from ex8_staff.store.course import Course


class NoSuchAssignment(Ex8Error):
    """Its message lists those that there are."""


class Term:
    """Keeps each assignment's gradebook, and reads it afresh once staff have acted. Threads may share it."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self._books: dict[str, Gradebook] = {}
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        """Of the assignments, in the order in which they were added."""
        return [assignment.name for assignment in assignments_of(self.course)]

    def book(self, name: str) -> Gradebook:
        """That assignment's, as it is now."""
        try:
            return self._current(name)
        except TakenOut:
            names = listed(self.names()) or "none"
            raise NoSuchAssignment(f"The course has no assignment {name!r}. It has {names}.") from None

    def first_book(self) -> Gradebook:
        """That of the assignment which was added first. Every course has one."""
        return self._current(self.names()[0])

    def books(self, scope: str = WHOLE_COURSE) -> list[Gradebook]:
        """All of them, or just that of the assignment which is named."""
        return [self._current(name) for name in self.names() if scope in (WHOLE_COURSE, name)]

    def _current(self, name: str) -> Gradebook:
        with self._lock:
            kept = self._books.get(name)
            self._books[name] = kept.now() if kept else Gradebook(Assignment(self.course, name))
            return self._books[name]
