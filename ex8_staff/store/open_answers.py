"""Which marker has which written answer open. Every process of the server goes by this one table."""

import time

from ex8_staff.store.assignments import Assignment
from ex8_staff.store.tables import open_answers

LEASE_MINUTES = 10  # after which an answer that was left open goes to someone else


def lease_first_free(assignment: Assignment, question: str, students: list[str], marker: str) -> str | None:
    """The first of these whose answer no other marker has open. It is now this marker's, in place of their last."""
    now = time.time()
    this_question = {"assignment": assignment.name, "question": question}
    with assignment.course.writing(exclusive=True) as connection:
        connection.execute(open_answers.delete().where(open_answers.c.ends_at <= now))
        leases = connection.execute(open_answers.select().filter_by(**this_question))
        taken = {lease.student for lease in leases if lease.marker != marker}
        free = [student for student in students if student not in taken]
        if not free:
            return None
        connection.execute(open_answers.delete().filter_by(**this_question, marker=marker))
        lease = {"student": free[0], "marker": marker, "ends_at": now + LEASE_MINUTES * 60}
        connection.execute(open_answers.insert(), this_question | lease)
    return free[0]
