"""Stores the endpoint's submissions. Those that arrive during one write share the next, so a rush costs less each."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ex8_staff.model.work import Work
from ex8_staff.store.assignments import assignments_of
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import Sent, add_sent
from ex8_staff.store.tokens import students_with_tokens

MAX_BATCH = 200


@dataclass(frozen=True)
class Delivery:
    """Work that has arrived, under a token that has not been looked up yet."""

    token: str
    ticket: str
    work: Work
    arrived_at: float


@dataclass(frozen=True)
class Stored:
    student: str | None  # whose token it is
    is_on_disk: bool


@dataclass(frozen=True)
class _Waiting:
    delivery: Delivery
    outcome: "asyncio.Future[Stored]"


class Intake:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._thread = ThreadPoolExecutor(1)  # not one of the pages', so that no slow page holds it up
        self._waiting: list[_Waiting] = []
        self._writer: asyncio.Task[None] | None = None

    async def store(self, delivery: Delivery) -> Stored:
        """Returns once the write that holds it has ended."""
        outcome = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(delivery, outcome))
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())
        return await asyncio.shield(outcome)

    async def _write_all(self) -> None:
        while self._waiting:
            batch = self._waiting[:MAX_BATCH]
            del self._waiting[:MAX_BATCH]
            deliveries = [waiting.delivery for waiting in batch]
            try:
                outcomes = await asyncio.get_running_loop().run_in_executor(self._thread, self._write, deliveries)
            except Exception as error:
                for waiting in batch:
                    waiting.outcome.set_exception(error)
            else:
                for waiting, stored in zip(batch, outcomes, strict=True):
                    waiting.outcome.set_result(stored)

    def _write(self, batch: list[Delivery]) -> list[Stored]:
        students = students_with_tokens(self._course, [delivery.token for delivery in batch])
        assignment = assignments_of(self._course)[0].name
        known = []
        for student, delivery in zip(students, batch, strict=True):
            if student:
                known.append(Sent(assignment, student, delivery.ticket, delivery.work, delivery.arrived_at))
        on_disk = []  # one for each of the known, in their order
        if known:
            on_disk = list(add_sent(self._course, known))
        outcomes = []
        for student in students:
            if student:
                outcomes.append(Stored(student, is_on_disk=on_disk.pop(0)))
            else:
                outcomes.append(Stored(None, is_on_disk=False))
        return outcomes
