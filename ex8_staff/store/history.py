"""Records actions with what they add, and reads them back."""

import time
from dataclasses import asdict, fields

import sqlalchemy as sql

from ex8.parts import part_id
from ex8_staff.marks.facts import Facts
from ex8_staff.marks.roster import Roster, roster_from
from ex8_staff.model.actions import WHOLE_COURSE, Action, Change, Enrolment, Setting, void_actions
from ex8_staff.model.records import Decision
from ex8_staff.store.assignments import Assignment, first_zone, revise
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import read_files, read_repeats
from ex8_staff.store.tables import actions, assignment_settings, decisions, enrolments

_UNDOS = sql.select(actions.c.id, actions.c.undoes).where(actions.c.undoes.is_not(None))
_DECISIONS = sql.select(*(decisions.c[field.name] for field in fields(Decision))).order_by(decisions.c.id)
_ENROLMENTS = sql.select(*(enrolments.c[field.name] for field in fields(Enrolment))).order_by(enrolments.c.id)
_STANDING_ENROLMENTS = _ENROLMENTS.join(actions, actions.c.id == enrolments.c.action).where(actions.c.stands)


def record(connection: sql.Connection, change: Change, made_by: str, marks_changed: int | None = None) -> int:
    """Add the action and its records, in an exclusive transaction. Returns its number."""
    now = time.time()
    action = {
        "assignment": change.assignment,
        "kind": change.kind,
        "summary": change.summary,
        "made_by": made_by,
        "made_at": now,
        "marks_changed": marks_changed,
        "undoes": change.undoes.id if change.undoes else None,
        "can_be_undone": change.can_be_undone,
        "stands": True,
    }
    zone_before = first_zone(connection)
    number: int = connection.execute(actions.insert().returning(actions.c.id), action).scalar_one()
    common = {"action": number, "assignment": change.assignment}
    for name, value in change.settings.items():
        connection.execute(assignment_settings.insert(), common | {"name": name, "value": value})
    if change.enrolments:
        rows = [asdict(enrolment) | {"action": number} for enrolment in change.enrolments]
        connection.execute(enrolments.insert(), rows)
    if change.decisions:
        stamp = common | {"made_by": made_by, "made_at": now}
        connection.execute(decisions.insert(), [_columns(decision) | stamp for decision in change.decisions])
    if change.undoes:
        _mark_what_stands(connection)
    if change.can_be_undone or change.enrolments or change.settings or change.decisions:
        revise(connection, change.assignment)
    if first_zone(connection) != zone_before:  # other assignments may show their times in it
        revise(connection, WHOLE_COURSE)
    return number


def add_enrolment(course: Course, enrolment: Enrolment) -> None:
    """One that is part of no action, so only read_facts() gives it back."""
    with course.writing(exclusive=True) as connection:
        connection.execute(enrolments.insert(), asdict(enrolment))
        revise(connection, enrolment.assignment)


def students_in_undone(course: Course, kind: str) -> set[str]:
    """Those whom an action of that kind enrolled or withdrew, before it was undone."""
    query = sql.select(enrolments.c.student).join(actions, actions.c.id == enrolments.c.action)
    return {row.student for row in course.read(query.where(actions.c.kind == kind, ~actions.c.stands))}


def read_actions(course: Course) -> list[Action]:
    """From old to new."""
    return [Action(**row._mapping) for row in course.read(actions.select().order_by(actions.c.id))]


def read_latest_actions(course: Course, count: int, before: int = 0, made_by: str | None = None) -> list[Action]:
    """From new to old: the last few, or the last few before that one."""
    query = actions.select().order_by(actions.c.id.desc()).limit(count)
    if before:
        query = query.where(actions.c.id < before)
    if made_by is not None:
        query = query.filter_by(made_by=made_by)
    return [Action(**row._mapping) for row in course.read(query)]


def read_these_actions(course: Course, numbers: list[int]) -> list[Action]:
    """From old to new."""
    query = actions.select().where(actions.c.id.in_(numbers)).order_by(actions.c.id)
    return [Action(**row._mapping) for row in course.read(query)]


def newest_action(course: Course) -> int:
    """Its number, or 0 if there is none."""
    [(newest,)] = course.read(sql.select(sql.func.max(actions.c.id)))
    return newest or 0


def read_action(course: Course, number: int) -> Action | None:
    """None if there is no such action."""
    if not 0 < number < 2**31:
        return None
    rows = course.read(actions.select().filter_by(id=number))
    return Action(**rows[0]._mapping) if rows else None


def read_uncounted_uploads(assignment: Assignment) -> list[Action]:
    """The uploads that have yet to say how many marks they changed."""
    query = actions.select().filter_by(assignment=assignment.name, kind="upload", marks_changed=None, stands=True)
    return [Action(**row._mapping) for row in assignment.course.read(query)]


def set_marks_changed(course: Course, action: int, count: int) -> None:
    """For an upload, whose effect is known only once its work is graded."""
    with course.writing() as connection:
        connection.execute(actions.update().filter_by(id=action).values(marks_changed=count))


def stands(connection: sql.Connection, action: int) -> bool:
    """As the transaction sees it, since someone else may have just undone it."""
    return bool(connection.scalar(sql.select(actions.c.stands).filter_by(id=action)))


def decisions_since(connection: sql.Connection, assignment: str, newest_seen: int) -> list[Decision]:
    """Those that stand, and that someone who had seen up to that action has not seen."""
    query = _DECISIONS.join(actions, actions.c.id == decisions.c.action)
    query = query.where(actions.c.stands, decisions.c.assignment == assignment, decisions.c.action > newest_seen)
    return [_decision(row) for row in connection.execute(query)]


def read_decisions_of(course: Course, action: int) -> list[Decision]:
    """Whether or not the action stands."""
    return [_decision(row) for row in course.read(_DECISIONS.where(decisions.c.action == action))]


def read_enrolments(course: Course, assignment: str = WHOLE_COURSE) -> list[Enrolment]:
    """Those that stand, for the whole course and for that assignment."""
    query = _STANDING_ENROLMENTS.where(enrolments.c.assignment.in_([WHOLE_COURSE, assignment]))
    return [Enrolment(*row) for row in course.read(query)]


def read_roster(course: Course, assignment: str = WHOLE_COURSE) -> Roster:
    """With an assignment's name, the students have their groups and numbers for it."""
    return roster_from(read_enrolments(course, assignment), assignment)


def roster_within(connection: sql.Connection) -> Roster:
    """The course's roster, with what this transaction has added."""
    query = _STANDING_ENROLMENTS.where(enrolments.c.assignment == WHOLE_COURSE)
    return roster_from([Enrolment(*row) for row in connection.execute(query)])


def read_facts(assignment: Assignment) -> Facts:
    """All that actions have added for it, whether or not they stand."""
    course = assignment.course
    undone_by = {row.id: row.undoes for row in course.read(_UNDOS)}
    settings = assignment_settings.select().filter_by(assignment=assignment.name).order_by(assignment_settings.c.id)
    its_enrolments = _ENROLMENTS.where(enrolments.c.assignment.in_([WHOLE_COURSE, assignment.name]))
    its_decisions = _DECISIONS.where(decisions.c.assignment == assignment.name)
    return Facts(
        assignment.name,
        [Setting(row.name, row.value, row.action) for row in course.read(settings)],
        [Enrolment(*row) for row in course.read(its_enrolments)],
        [_decision(row) for row in course.read(its_decisions)],
        read_files(assignment),
        read_repeats(assignment),
        undone_by,
    )


def hand_over(connection: sql.Connection, placeholder: str, assignment: str) -> None:
    """Remove an assignment that was only a placeholder. The groups that rosters gave it go to the first real one."""
    connection.execute(assignment_settings.delete().filter_by(assignment=placeholder))
    connection.execute(actions.delete().filter_by(assignment=placeholder))
    connection.execute(enrolments.update().filter_by(assignment=placeholder).values(assignment=assignment))
    revise(connection, WHOLE_COURSE)


def _mark_what_stands(connection: sql.Connection) -> None:
    undone_by = {row.id: row.undoes for row in connection.execute(_UNDOS)}
    void = void_actions(undone_by)
    for action in set(undone_by.values()):
        connection.execute(actions.update().filter_by(id=action).values(stands=action not in void))


def _columns(decision: Decision) -> dict[str, object]:
    columns = asdict(decision)
    del columns["id"]
    if decision.part is not None:
        columns["part"] = str(decision.part)
    return columns


def _decision(row: sql.Row) -> Decision:  # type: ignore[type-arg]
    columns = dict(row._mapping)
    columns["seen"] = tuple(row.seen)
    if row.part is not None:
        columns["part"] = part_id(row.part)
    return Decision(**columns)
