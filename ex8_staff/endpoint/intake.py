"""Stores the endpoint's submissions. Those that arrive during one write share the next, so a rush costs less each."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ex8_staff.model.work import Work
from ex8_staff.store import ledger
from ex8_staff.store.course import Course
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


class Intake:
    def __init__(self, course: Course) -> None:
        self._course, self._thread = course, ThreadPoolExecutor(1)  # its own, so that no slow page holds it up
        self._waiting: list[tuple[Delivery, asyncio.Future[Stored]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def store(self, delivery: Delivery) -> Stored:
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((delivery, done))
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())
        return await asyncio.shield(done)

    async def _write_all(self) -> None:
        while batch := self._waiting[:MAX_BATCH]:
            del self._waiting[:MAX_BATCH]
            try:
                outcomes = await asyncio.wrap_future(self._thread.submit(self._write, [sent for sent, _ in batch]))
                for (_, done), outcome in zip(batch, outcomes, strict=True):
                    done.set_result(outcome)
            except Exception as error:
                for _, done in batch:
                    done.set_exception(error)

    def _write(self, batch: list[Delivery]) -> list[Stored]:
        students = students_with_tokens(self._course, [delivery.token for delivery in batch])
        known = []
        for student, delivery in zip(students, batch, strict=True):
            if student:
                known.append(ledger.Sent(student, delivery.ticket, delivery.work, delivery.arrived_at))
        stored = iter(ledger.add_sent(self._course, known) if known else [])
        return [Stored(student, bool(student) and next(stored)) for student in students]
