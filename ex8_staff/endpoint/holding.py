"""Holds a request for a receipt until its work is graded. Asking again and again would cost a rush its CPU."""

import asyncio

from ex8.errors import Ex8Error
from ex8_staff.store.course import Course
from ex8_staff.store.results import graded_among

MAX_SECONDS = 8  # the notebook gives a request ten
MAX_HELD = 100  # so that a proxy always has connections left for new submissions
LOOK_SECONDS = 0.03


class Holding:
    """One look at the database serves all the requests that are held."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._held: dict[int, asyncio.Event] = {}  # by submission
        self._looker: asyncio.Task[None] | None = None

    async def until_graded(self, submission: int, seconds: float) -> bool:
        """False if the time is up first. It is false at once if too many are held, or one for this submission is."""
        if submission in self._held or len(self._held) >= MAX_HELD:
            return False
        self._held[submission] = asyncio.Event()
        if not self._looker or self._looker.done():
            self._looker = asyncio.create_task(self._look())
        try:
            return await asyncio.wait_for(self._held[submission].wait(), seconds)
        except asyncio.TimeoutError:
            return False
        finally:
            del self._held[submission]

    async def _look(self) -> None:
        while self._held:
            try:
                ready = await asyncio.to_thread(graded_among, self._course, list(self._held))
            except Ex8Error:  # each request then meets the fault itself, and reports it
                ready = set(self._held)
            for submission in ready & self._held.keys():
                self._held[submission].set()
            await asyncio.sleep(LOOK_SECONDS)
