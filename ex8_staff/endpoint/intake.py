"""Stores the endpoint's submissions. Those that arrive during one write share the next, so a rush costs less each."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ex8_staff.endpoint.routing import NoAssignment, assignment_for
from ex8_staff.gradebook.catalogue import Catalogue
from ex8_staff.model.work import Work
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import Sent, add_sent, read_ticket
from ex8_staff.store.tokens import students_with_tokens

MAX_BATCH = 200


@dataclass(frozen=True)
class Delivery:
    """Work that has arrived, under a token that has not been looked up yet."""

    token: str
    ticket: str
    work: Work
    arrived_at: float
    exercise: str = ""  # its name, if the notebook gave one


@dataclass(frozen=True)
class Stored:
    student: str | None  # whose token it is
    is_on_disk: bool
    no_assignment: str = ""  # why no assignment takes it, if none does


@dataclass(frozen=True)
class _Waiting:
    delivery: Delivery
    outcome: "asyncio.Future[Stored]"


class Intake:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._catalogue = Catalogue(course)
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
        entries = self._catalogue.entries()
        outcomes = [Stored(None, is_on_disk=False)] * len(batch)
        to_store: dict[int, Sent] = {}  # by place in the batch
        for place, (student, delivery) in enumerate(zip(students, batch, strict=True)):
            if not student:
                continue
            try:
                assignment = assignment_for(delivery.exercise, delivery.work, delivery.arrived_at, entries)
            except NoAssignment as reason:
                is_a_retry = read_ticket(self._course, student, delivery.ticket) is not None
                outcomes[place] = Stored(student, is_on_disk=is_a_retry, no_assignment=str(reason))
            else:
                to_store[place] = Sent(assignment, student, delivery.ticket, delivery.work, delivery.arrived_at)
        if to_store:
            on_disk = add_sent(self._course, list(to_store.values()))
            for place, is_on_disk in zip(to_store, on_disk, strict=True):
                outcomes[place] = Stored(students[place], is_on_disk)
        return outcomes
