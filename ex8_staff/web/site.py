"""What all of one process's requests share."""

from fastapi import Request
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter, MovingWindowRateLimiter

from ex8_staff.gradebook.term import Term
from ex8_staff.store.course import Course
from ex8_staff.textfiles import hashed


class Site:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.term = Term(course)
        self.seed: str = course.get("seed")
        # Browsers share cookies between ports, so each course names its own.
        self.cookie = f"ex8_{hashed('cookie' + self.seed)[:8]}"
        self.password_guesses = MovingWindowRateLimiter(MemoryStorage())
        self.receipt_requests = FixedWindowRateLimiter(MemoryStorage())


def site_of(request: Request) -> Site:
    return request.app.state.site
