"""The one rule for marks: a part gets its override, or else the best of the newest file and the on-time attempts."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sqlalchemy as sql

from ex8.parts import PARTS
from ex8.verdict import Verdict, verdict_from_json
from ex8.words import counted, named_parts
from ex8_staff.course.deadline import is_late
from ex8_staff.course.store import Course
from ex8_staff.course.tables import attempts, file_results, overrides, students


@dataclass
class Row:
    student: Any  # their row of the students table
    marks: dict[int, float | None] = field(default_factory=lambda: dict.fromkeys(PARTS))
    status: Literal["graded", "review", "unreadable", "missing"] = "missing"
    notes: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)  # for a part that never passed, the latest word on it
    code: dict[str, str] = field(default_factory=dict)

    @property
    def total(self) -> float | None:
        return None if None in self.marks.values() else sum(mark or 0 for mark in self.marks.values())

    @property
    def note(self) -> str:
        return " ".join(self.notes)


def gradebook(course: Course, only: str | None = None) -> list[Row]:
    def by_student(query: Any) -> dict[str, list[Any]]:
        found = defaultdict(list)
        for record in course.read(query if only is None else query.filter_by(student=only)):
            found[record.student].append(record)
        return found

    points, deadline = course.points(), course.get("deadline")
    everyone = course.read(students.select() if only is None else students.select().filter_by(id=only))
    # Feedback and code are large, so they are loaded only for the newest file and on-time attempt.
    newest_files = sql.select(sql.func.max(file_results.c.id)).group_by(file_results.c.student)
    files = by_student(file_results.select().where(file_results.c.id.in_(newest_files)))
    history = by_student(sql.select(file_results.c.student, file_results.c.passed))
    light = attempts.c["id", "student", "submitted_at", "passed", "rechecked_at", "unconfirmed"]
    tries = by_student(sql.select(*light).where(attempts.c.submitted_at.is_not(None)).order_by(attempts.c.submitted_at))
    on_time = {s.id: [a for a in tries[s.id] if not is_late(a.submitted_at, deadline, s.extension)] for s in everyone}
    newest_tries: Any = sql.bindparam("ids", [own[-1].id for own in on_time.values() if own], literal_execute=True)
    last_tries = by_student(attempts.select().where(attempts.c.id.in_(newest_tries)))
    decisions = by_student(overrides.select().order_by(overrides.c.id))

    rows = []
    for student in everyone:
        row, own = Row(student), student.id
        doubts = _add_file(row, files[own][0], history[own], points) if files[own] else {}
        if tries[own]:
            _add_attempts(row, tries[own], on_time[own], next(iter(last_tries[own]), None), doubts, points)
        _add_decisions(row, decisions[own], doubts, points)
        row.verdicts = [replace(verdict, worth=points[verdict.part]) for verdict in row.verdicts]
        rows.append(row)
    return sorted(rows, key=lambda row: (row.student.id.casefold(), row.student.id))


Doubts = dict[int, float]  # each part that a person should look at, and since when


def _add_file(row: Row, file: Any, history: list[Any], points: dict[int, float]) -> Doubts:
    row.verdicts, row.code, row.notes = [verdict_from_json(raw) for raw in file.verdicts], file.code, list(file.notes)
    row.status = "graded" if row.verdicts else "unreadable"
    row.marks |= {v.part: points[v.part] * (v.status == "passed") for v in row.verdicts if v.points is not None}
    earlier = max(sum(points[part] for part in result.passed) for result in history)
    if earlier > sum(points[part] for part in file.passed):
        row.notes.append(f"An earlier file under this name scored {earlier:g}.")
    return dict.fromkeys(file.undecided if row.verdicts else PARTS, file.graded_at)


def _add_attempts(
    row: Row, tries: list[Any], on_time: list[Any], last: Any, doubts: Doubts, points: dict[int, float]
) -> None:
    from_file = {verdict.part: verdict for verdict in row.verdicts}
    from_last = {raw["part"]: verdict_from_json(raw) for raw in (last.verdicts if last else [])}
    row.status, row.verdicts, row.code = "graded", [], (last.code if last else {}) | row.code
    suspect = []
    for part in PARTS:
        verdict = from_file.get(part) or from_last.get(part) or Verdict(part, "not attempted", points[part])
        passes = [attempt for attempt in on_time if part in attempt.passed]
        if passes and not row.marks[part]:
            verdict, row.marks[part] = Verdict(part, "passed", points[part]), points[part]
            doubts.pop(part, None)
            if any(a.rechecked_at for a in passes) and all(part in a.unconfirmed for a in passes if a.rechecked_at):
                doubts[part] = max(attempt.rechecked_at or 0 for attempt in passes)
                suspect.append(part)
        elif verdict.points is None:
            doubts.setdefault(part, tries[-1].submitted_at)
        elif row.marks[part] is None:
            row.marks[part] = 0
        row.verdicts.append(verdict)
    if suspect:
        row.notes.append(
            f"{named_parts(suspect)}: passed at the endpoint, but the stored code does not pass when it is run."
        )
    if late := len(tries) - len(on_time):
        with_late = sum(points[part] for part in PARTS if row.marks[part] or any(part in a.passed for a in tries))
        row.notes.append(
            f"{counted(late, 'late attempt')} not counted; with late work the total would be {with_late:g}."
        )


def _add_decisions(row: Row, decisions: list[Any], doubts: Doubts, points: dict[int, float]) -> None:
    for part, decision in {decision.part: decision for decision in decisions}.items():
        if part is None:
            row.notes.append(f"Reviewed: {decision.reason}")
            doubts = {number: since for number, since in doubts.items() if since > decision.made_at}
        elif decision.points is not None:
            row.marks[part] = decision.points
            row.notes.append(f"Part {part} set to {decision.points:g} by the instructor: {decision.reason}")
            doubts.pop(part, None)
            if decision.points > points[part]:
                row.notes.append(f"Part {part} is now worth only {points[part]:g}; override it again.")
                doubts[part] = math.inf
    if row.total is not None:
        row.status = "review" if doubts else "graded"
    elif any(mark is not None for mark in row.marks.values()) or row.status == "graded":
        row.status = "review"
    elif row.status == "missing":
        row.notes.append("Nothing submitted.")
