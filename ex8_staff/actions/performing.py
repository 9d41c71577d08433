"""Carries out a change, or shows its effect first. Each other module here only works a change out."""

import getpass
import json
import sys
from dataclasses import dataclass, field

import sqlalchemy as sql

from ex8.english import clipped, counted, number
from ex8.errors import Ex8Error
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import TakenOut
from ex8_staff.gradebook.term import Term
from ex8_staff.marks.rows import Row
from ex8_staff.model.actions import WHOLE_COURSE, Change
from ex8_staff.model.records import Decision
from ex8_staff.queue.again import grade_again
from ex8_staff.store import history, tokens
from ex8_staff.store.assignments import Assignment, has_assignments
from ex8_staff.store.course import Course

MAX_AUTHOR = 100
KEEPS_ONE = "A course keeps at least one assignment. Add another before you take this one out."


class Overtaken(Ex8Error):
    """Someone has decided on the same thing since the author's page was made."""

    def __init__(self, theirs: Decision) -> None:
        self.by = theirs.made_by
        super().__init__(
            f"{theirs.made_by} has decided on {theirs.name} since you opened that page, so yours was not saved. "
            "Go back and reload it to see their decision."
        )


@dataclass(frozen=True)
class Author:
    """Who acts and, from a page that may since have grown old, the newest action and result that it knew of."""

    name: str
    action: int | None = None
    result: int = sys.maxsize
    points: str = ""  # the policy's points_digest

    @staticmethod
    def at_this_computer() -> "Author":
        """Whoever is running a command."""
        try:
            return Author(clipped(getpass.getuser(), MAX_AUTHOR))
        except (OSError, KeyError):
            return Author("")


@dataclass(frozen=True)
class ChangedMark:
    """One student's mark in one assignment, before and after, as in "85 (review)"."""

    assignment: str
    student: str
    before: str
    after: str


@dataclass
class Effect:
    """What a change does to the marks, and to who can submit."""

    marks: list[ChangedMark] = field(default_factory=list)
    stopped_tokens: list[str] = field(default_factory=list)  # by student
    to_grade_again: list[Gradebook] = field(default_factory=list)

    def __str__(self) -> str:
        said = f"{counted(len(self.marks), 'mark')} changed."
        if self.stopped_tokens:
            said += f" {counted(len(self.stopped_tokens), 'token')} stopped."
        return said


@dataclass
class Done:
    """A change that has been carried out."""

    change: Change
    action: int | None = None  # its number in the history. None if things were so already.
    effect: Effect = field(default_factory=Effect)
    new_tokens: int = 0
    unknown_tokens: int = 0  # that work, but that tokens.csv no longer has

    def __str__(self) -> str:
        if self.action is None:
            return f"{self.change.summary} That was so already."
        return f"{self.change.summary} {self.effect}"


def effect_of(term: Term, change: Change) -> Effect:
    """What the change would do. Nothing is written."""
    effect = Effect()
    for book in term.books(change.assignment):
        rows_now = _rows(book)  # first, so that the later gradebook can reuse them
        later = book.after(change)
        effect.marks += _changed_marks(book.assignment.name, rows_now, _rows(later))
        if not later:
            continue
        effect.stopped_tokens = sorted(book.roster.active - later.roster.active)
        is_another_grader = later.policy.folder is not book.policy.folder or later.policy.seconds != book.policy.seconds
        if is_another_grader:
            effect.to_grade_again.append(book)
    returning = _brought_back(term, change)
    if returning:
        effect.marks += _changed_marks(change.assignment, {}, _rows(returning))
    return effect


def perform(term: Term, change: Change, by: Author, effect: Effect | None = None) -> Done:
    """Record the change as an action, with its author and the number of marks that it changes.

    A caller that has just worked out its `effect` passes that on, since doing so rebuilds gradebooks.
    """
    if change.is_empty:
        return Done(change)
    done = Done(change, effect=effect or effect_of(term, change))
    with term.course.writing(exclusive=True) as connection:
        if is_a_repeat(term.course, change, by):
            return Done(change)
        _refuse_if_overtaken(connection, change, by)
        done.action = history.record(connection, change, by.name, len(done.effect.marks))
        if change.undoes and not has_assignments(connection):  # another has gone since this was worked out
            raise Ex8Error(KEEPS_ONE)
        if change.assignment == WHOLE_COURSE:
            _bring_tokens_into_line(connection, term, done)
    for book in done.effect.to_grade_again:
        grade_again(book.assignment)
    return done


def is_a_repeat(course: Course, change: Change, by: Author) -> bool:
    """Whether this very change is the last thing that the author has done since their page was made."""
    if by.action is None:
        return False
    latest = history.read_latest_actions(course, 1, made_by=by.name)
    if not latest:
        return False
    [last] = latest
    if last.id <= by.action or not last.stands or last.assignment != change.assignment:
        return False
    if not change.decisions:
        return last.summary == change.summary
    saved = {_substance(decision) for decision in history.read_decisions_of(course, last.id)}
    return all(_substance(decision) in saved for decision in change.decisions)


def note_in_history(term: Term, kind: str, summary: str, by: Author) -> None:
    """For what changes no mark and cannot be undone, such as a new password."""
    with term.course.writing(exclusive=True) as connection:
        history.record(connection, Change(kind, summary, can_be_undone=False), by.name, 0)


def _brought_back(term: Term, change: Change) -> Gradebook | None:
    """The gradebook of an assignment that was taken out, if the change puts it back."""
    if not change.undoes or change.assignment in (WHOLE_COURSE, *term.names()):
        return None
    assignment = Assignment(term.course, change.assignment)
    try:
        return Gradebook(assignment, facts=history.read_facts(assignment).after(change))
    except TakenOut:
        return None


def _rows(book: Gradebook | None) -> dict[str, Row]:
    """By student."""
    if not book:
        return {}
    return {row.student.id: row for row in book.rows()}


def _changed_marks(assignment: str, before: dict[str, Row], after: dict[str, Row]) -> list[ChangedMark]:
    changed = []
    for student in sorted(before.keys() | after.keys()):
        if before.get(student) is after.get(student):
            continue
        old = _shown(before.get(student))
        new = _shown(after.get(student))
        if old != new:
            changed.append(ChangedMark(assignment, student, old, new))
    return changed


def _shown(row: Row | None) -> str:
    """Joining or leaving the roster with no work changes no mark."""
    if not row or row.mark.status == "missing":
        return "none"
    return f"{number(row.mark.total) or 'none'} ({row.mark.status})"


def _substance(decision: Decision) -> str:
    """What it says, without what differs when the same form is sent again."""
    value = decision.value
    if decision.kind == "accept":  # its value is the doubts that were open, which the first click has closed
        value = value is not None
    submissions = decision.seen if decision.kind in ("time", "move") else ()
    return json.dumps([decision.name, decision.kind, decision.part, submissions, value, decision.reason])


def _refuse_if_overtaken(connection: sql.Connection, change: Change, by: Author) -> None:
    if change.undoes and not history.stands(connection, change.undoes.id):
        raise Ex8Error(f"Action {change.undoes.id} has been undone already.")
    if by.action is None:
        return
    for other in history.decisions_since(connection, change.assignment, by.action):
        if other.made_by == by.name and isinstance(other.part, str):  # a marker who goes back means to replace it
            continue
        if any(_is_about_the_same(decision, other) for decision in change.decisions):
            raise Overtaken(other)


def _is_about_the_same(one: Decision, other: Decision) -> bool:
    """A decision with no part is about the whole row."""
    if one.name != other.name:
        return False
    return one.part is None or other.part is None or one.part == other.part


def _bring_tokens_into_line(connection: sql.Connection, term: Term, done: Done) -> None:
    """Whoever has just been enrolled gets one, and those of students who have left stop. This commits."""
    had_tokens = tokens.holders_of_tokens(connection)
    roster = history.roster_within(connection)
    tokens.follow_roster(connection, roster)
    newcomers = []
    for enrolment in done.change.enrolments:
        if enrolment.details.get("enrolled") and enrolment.student not in had_tokens:
            newcomers.append(enrolment.student)
    if newcomers or (term.course.folder / tokens.TOKENS_FILE).exists() or done.change.kind == "roster":
        working = tokens.issue_tokens(connection, term.course.folder, roster, newcomers)
        done.new_tokens = len(newcomers)
        done.unknown_tokens = list(working.values()).count("")
