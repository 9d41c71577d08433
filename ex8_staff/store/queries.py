"""What students have asked about their marks. A query is only ever added, and is no action of the staff's."""

import time

from ex8.parts import PartId, part_id
from ex8_staff.model.records import Query
from ex8_staff.store.assignments import Assignment
from ex8_staff.store.tables import queries

_IN_ORDER = queries.select().order_by(queries.c.id)


def read_queries(assignment: Assignment, students: list[str] | None = None) -> list[Query]:
    """Everyone's, or those asked under these ids, from old to new."""
    wanted = _IN_ORDER.filter_by(assignment=assignment.name)
    if students is not None:
        wanted = wanted.where(queries.c.student.in_(students))
    rows = assignment.course.read(wanted)
    return [Query(row.id, row.student, part_id(row.part), row.text, row.asked_at) for row in rows]


def add_query(assignment: Assignment, student: str, part: PartId, text: str, answered: set[int]) -> bool:
    """False if they have one on that part which is not among the `answered`. Their last, sent again, is stored once."""
    subject = {"assignment": assignment.name, "student": student, "part": str(part)}
    with assignment.course.writing(exclusive=True) as connection:
        earlier = connection.execute(_IN_ORDER.filter_by(**subject)).all()
        if earlier and earlier[-1].text == text:
            return True
        if any(query.id not in answered for query in earlier):
            return False
        connection.execute(queries.insert(), subject | {"text": text, "asked_at": time.time()})
    return True
